<?xml version="1.0" encoding="utf-8"?>
<testsuites name="pinprobe" tests="80" failures="9" errors="0" skipped="14" time="1607.9">
  <testsuite name="2.8-0.5.0" tests="2" failures="0" errors="0" skipped="2" time="0.0">
    <properties>
      <property name="verdict" value="not-run" />
      <property name="python" value="3.9" />
      <property name="platform" value="macos-arm64" />
      <property name="requirements" value="tensorflow-macos==2.8.0 tensorflow-metal==0.5.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="run" classname="2.8-0.5.0">
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. It links (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.8-0.5.0">
      <skipped message="It links (read from the binaries, not run)." />
    </testcase>
  </testsuite>
  <testsuite name="2.9-0.5.0" tests="2" failures="0" errors="0" skipped="2" time="0.0">
    <properties>
      <property name="verdict" value="not-run" />
      <property name="python" value="3.10" />
      <property name="platform" value="macos-arm64" />
      <property name="requirements" value="tensorflow-macos==2.9.0 tensorflow-metal==0.5.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="run" classname="2.9-0.5.0">
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. It links (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.9-0.5.0">
      <skipped message="It links (read from the binaries, not run)." />
    </testcase>
  </testsuite>
  <testsuite name="2.12-0.8.0" tests="2" failures="0" errors="0" skipped="2" time="0.0">
    <properties>
      <property name="verdict" value="not-run" />
      <property name="python" value="3.11" />
      <property name="platform" value="macos-arm64" />
      <property name="requirements" value="tensorflow-macos==2.12.0 tensorflow-metal==0.8.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="run" classname="2.12-0.8.0">
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. It links (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.12-0.8.0">
      <skipped message="It links (read from the binaries, not run)." />
    </testcase>
  </testsuite>
  <testsuite name="2.12-1.0.0" tests="2" failures="0" errors="0" skipped="2" time="0.0">
    <properties>
      <property name="verdict" value="not-run" />
      <property name="python" value="3.11" />
      <property name="platform" value="macos-arm64" />
      <property name="requirements" value="tensorflow-macos==2.12.0 tensorflow-metal==1.0.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="run" classname="2.12-1.0.0">
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. It links (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.12-1.0.0">
      <skipped message="It links (read from the binaries, not run)." />
    </testcase>
  </testsuite>
  <testsuite name="2.14-1.1.0" tests="2" failures="0" errors="0" skipped="2" time="0.0">
    <properties>
      <property name="verdict" value="not-run" />
      <property name="python" value="3.11" />
      <property name="platform" value="macos-arm64" />
      <property name="requirements" value="tensorflow-macos==2.14.0 tensorflow-metal==1.1.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="run" classname="2.14-1.1.0">
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. It links (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.14-1.1.0">
      <skipped message="It links (read from the binaries, not run)." />
    </testcase>
  </testsuite>
  <testsuite name="2.16.2-1.2.0" tests="2" failures="0" errors="0" skipped="2" time="0.0">
    <properties>
      <property name="verdict" value="not-run" />
      <property name="python" value="3.11" />
      <property name="platform" value="macos-arm64" />
      <property name="requirements" value="tensorflow==2.16.2 tensorflow-metal==1.2.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="run" classname="2.16.2-1.2.0">
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. It links (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.16.2-1.2.0">
      <skipped message="It links (read from the binaries, not run)." />
    </testcase>
  </testsuite>
  <testsuite name="2.19-1.2.0" tests="2" failures="0" errors="0" skipped="2" time="0.0">
    <properties>
      <property name="verdict" value="not-run" />
      <property name="python" value="3.11" />
      <property name="platform" value="macos-arm64" />
      <property name="requirements" value="tensorflow==2.19.0 tensorflow-metal==1.2.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="run" classname="2.19-1.2.0">
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. It links (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.19-1.2.0">
      <skipped message="It links (read from the binaries, not run)." />
    </testcase>
  </testsuite>
  <testsuite name="2.15.1-cpu" tests="16" failures="0" errors="0" skipped="0" time="234.9">
    <properties>
      <property name="verdict" value="ok" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow-cpu==2.15.1" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="numerics on cnn" time="23.2" classname="2.15.1-cpu">
      <system-out>291 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 agree with the float64 reference.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="29.2" classname="2.15.1-cpu">
      <system-out>315 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 agree with the float64 reference.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="9.0" classname="2.15.1-cpu">
      <system-out>291 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 agree with the float64 reference.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="8.9" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="12.4" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="3.8" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="42.3" classname="2.15.1-cpu">
      <system-out>204 probes ran on the CPU.
These have no reference and ran on the CPU, so they were only checked to be finite and the same in both modes: mel-spectrogram, ctc, resize-bicubic, resize-lanczos, crop-and-resize, adjust-hue.</system-out>
    </testcase>
    <testcase name="speed on cnn" time="3.5" classname="2.15.1-cpu">
      <system-out>It has no other side to be compared with. A step takes: fit 49.8 ms, predict 68.6 ms.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="9.3" classname="2.15.1-cpu">
      <system-out>It has no other side to be compared with. A step takes: fit 22.7 ms, predict 58.7 ms.
Data: generated texts.
Recurrent layers ran as the step-by-step loop, not as a fused kernel.</system-out>
    </testcase>
    <testcase name="speed on resnet" time="3.9" classname="2.15.1-cpu">
      <system-out>It has no other side to be compared with. A step takes: fit 18.3 ms, predict 161 ms.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="12.7" classname="2.15.1-cpu">
      <system-out>No leak or hang in 7.45 s and 77 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="23.7" classname="2.15.1-cpu">
      <system-out>No leak or hang in 5 s and 72 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="10.8" classname="2.15.1-cpu">
      <system-out>No leak or hang in 7.37 s and 132 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="19.7" classname="2.15.1-cpu">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="14.6" classname="2.15.1-cpu">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="replicas on resnet" time="7.9" classname="2.15.1-cpu">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
The model may work per batch, so each replica got the same examples.
Data: generated JPEG images.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="2.21.0-cpu" tests="16" failures="0" errors="0" skipped="0" time="265.5">
    <properties>
      <property name="verdict" value="ok" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow-cpu==2.21.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="numerics on cnn" time="28.1" classname="2.21.0-cpu">
      <system-out>291 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 agree with the float64 reference.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="23.6" classname="2.21.0-cpu">
      <system-out>315 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 agree with the float64 reference.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="12.2" classname="2.21.0-cpu">
      <system-out>291 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 agree with the float64 reference.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="11.8" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="11.6" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="28.4" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="33.2" classname="2.21.0-cpu">
      <system-out>204 probes ran on the CPU.
These have no reference and ran on the CPU, so they were only checked to be finite and the same in both modes: mel-spectrogram, ctc, resize-bicubic, resize-lanczos, crop-and-resize, adjust-hue.</system-out>
    </testcase>
    <testcase name="speed on cnn" time="7.7" classname="2.21.0-cpu">
      <system-out>It has no other side to be compared with. A step takes: fit 98.6 ms, predict 111 ms.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="7.1" classname="2.21.0-cpu">
      <system-out>It has no other side to be compared with. A step takes: fit 22.2 ms, predict 67.9 ms.
Data: generated texts.
Recurrent layers ran as the step-by-step loop, not as a fused kernel.</system-out>
    </testcase>
    <testcase name="speed on resnet" time="3.7" classname="2.21.0-cpu">
      <system-out>It has no other side to be compared with. A step takes: fit 16 ms, predict 174 ms.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="14.3" classname="2.21.0-cpu">
      <system-out>No leak or hang in 8.23 s and 72 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="13.3" classname="2.21.0-cpu">
      <system-out>No leak or hang in 6.7 s and 72 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="17.1" classname="2.21.0-cpu">
      <system-out>No leak or hang in 14.3 s and 101 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="33.3" classname="2.21.0-cpu">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="12.5" classname="2.21.0-cpu">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="replicas on resnet" time="7.6" classname="2.21.0-cpu">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
The model may work per batch, so each replica got the same examples.
Data: generated JPEG images.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="2.15.1-itex" tests="17" failures="2" errors="0" skipped="0" time="503.0">
    <properties>
      <property name="verdict" value="wrong-op" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow==2.15.1 intel-extension-for-tensorflow[cpu]==2.15.0.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="links" time="0" classname="2.15.1-itex">
      <system-out>It links, and the real import worked.</system-out>
    </testcase>
    <testcase name="numerics on cnn" time="36.7" classname="2.15.1-itex">
      <system-out>291 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 agree with the float64 reference and the control and the baseline.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="57.2" classname="2.15.1-itex">
      <system-out>315 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 agree with the float64 reference and the control and the baseline.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="16.1" classname="2.15.1-itex">
      <system-out>291 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 agree with the float64 reference and the control and the baseline.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="12.5" classname="2.15.1-itex">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="44.6" classname="2.15.1-itex">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="19.5" classname="2.15.1-itex">
      <system-out>Healthy for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="35.8" classname="2.15.1-itex">
      <failure type="wrong-op" message="conv-bias-add-argument (graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) overwrote a tensor that it was given.">wrong-op: conv-bias-add-argument (graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) overwrote a tensor that it was given. The plugin is to blame.</failure>
    </testcase>
    <testcase name="speed on cnn" time="50.9" classname="2.15.1-itex">
      <system-out>Time per step: fit 1.04 of cpu, predict 1.01 of cpu, fit 1.05 of baseline, predict 1.04 of baseline. The machine was too noisy to decide fit against cpu, predict against cpu, predict against baseline.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="94.6" classname="2.15.1-itex">
      <failure type="regresses" message="fit takes 1.73 times as long as on the baseline 2.15.1-cpu (1.58 to 1.90; 49.1 ms a step): the loss is in op time, above all _ITEXMatMul; of 20.8 ms lost, the pipeline alone loses 0.123 ms and the model on cached input 26.2 ms.">regresses: fit takes 1.73 times as long as on the baseline 2.15.1-cpu (1.58 to 1.90; 49.1 ms a step): the loss is in op time, above all _ITEXMatMul; of 20.8 ms lost, the pipeline alone loses 0.123 ms and the model on cached input 26.2 ms. The plugin is to blame.
slower-than-cpu: fit takes 1.75 times as long as without the plugin (1.60 to 1.90; 49.1 ms a step): the loss is in op time, above all _ITEXMatMul; of 21 ms lost, the pipeline alone loses 0.00676 ms and the model on cached input 25.4 ms. The plugin is to blame.</failure>
    </testcase>
    <testcase name="speed on resnet" time="31.5" classname="2.15.1-itex">
      <system-out>Time per step: fit 1.01 of cpu, predict 1.00 of cpu, fit 1.04 of baseline, predict 0.96 of baseline. The machine was too noisy to decide fit against baseline.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="12.1" classname="2.15.1-itex">
      <system-out>No leak or hang in 7.16 s and 72 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="40.1" classname="2.15.1-itex">
      <system-out>No leak or hang in 15.6 s and 72 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="16.0" classname="2.15.1-itex">
      <system-out>No leak or hang in 11 s and 81 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="16.2" classname="2.15.1-itex">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="10.5" classname="2.15.1-itex">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="replicas on resnet" time="8.7" classname="2.15.1-itex">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
The model may work per batch, so each replica got the same examples.
Data: generated JPEG images.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="2.21-zentf" tests="17" failures="7" errors="0" skipped="0" time="604.5">
    <properties>
      <property name="verdict" value="diverges" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow-cpu==2.21.0 zentf==2.21.0.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="links" time="0" classname="2.21-zentf">
      <system-out>It links, and the real import worked.</system-out>
    </testcase>
    <testcase name="numerics on cnn" time="34.2" classname="2.21-zentf">
      <failure type="diverges" message="In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 0.32 of its size, where 0.0003 is allowed.">diverges: In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 0.32 of its size, where 0.0003 is allowed. The plugin is to blame.</failure>
    </testcase>
    <testcase name="numerics on bilstm" time="53.3" classname="2.21-zentf">
      <system-out>315 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 agree with the float64 reference and the control and the baseline.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="21.3" classname="2.21-zentf">
      <failure type="diverges" message="In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 0.028 of its size, where 0.0003 is allowed.">diverges: In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 0.028 of its size, where 0.0003 is allowed. The plugin is to blame.</failure>
    </testcase>
    <testcase name="convergence on cnn" time="21.5" classname="2.21-zentf">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="55.1" classname="2.21-zentf">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="16.1" classname="2.21-zentf">
      <system-out>Healthy for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="39.2" classname="2.21-zentf">
      <failure type="wrong-op" message="batch-matmul-broadcast (graph mode, forward+backward, float32, shapes 2x3x4x8, 1x8x6) raised InternalError: _ZenBatchMatMul execution failed [Op:__inference_both_9745].">wrong-op: batch-matmul-broadcast (graph mode, forward+backward, float32, shapes 2x3x4x8, 1x8x6) raised InternalError: _ZenBatchMatMul execution failed [Op:__inference_both_9745]. The plugin is to blame.
wrong-op: conv2d-valid (graph mode, forward, bfloat16, shapes 2x8x8x3, 3x3x3x4) differs from float64 NumPy by a relative 2.4, where 0.12 is allowed. The plugin is to blame.
wrong-op: conv2d-strided (eager and graph mode, forward, float32, shapes 1x257x257x1, 2x2x1x1) differs from float64 NumPy by a relative 3.6, where 0.001 is allowed. The plugin is to blame.
wrong-op: conv2d-dilated (eager and graph mode, forward, float32, shapes 1x5x5x1, 3x3x1x1) differs from float64 NumPy by a relative 1.9, where 0.001 is allowed. The plugin is to blame.
wrong-op: conv2d-grouped (eager mode, forward, float32, shapes 2x5x5x4, 3x3x2x6) raised InvalidArgumentError: input and filter must have the same depth: 4 vs 2 [Op:Conv2D]. The plugin is to blame.
wrong-op: conv2d-transpose (eager and graph mode, backward, float32, shapes 1x1x1x1, 3x3x1x1) differs from float64 NumPy by a relative 1.5, where 0.001 is allowed. The plugin is to blame.
wrong-op: depthwise-strided (graph mode, forward, float32, shapes 2x6x6x3, 3x3x3x2) differs from float64 NumPy by a relative 3, where 0.001 is allowed. The plugin is to blame.
wrong-op: conv-bias-swish (eager and graph mode, forward, float32, shapes 1x5x3x17, 3x2x17x3, 3) differs from float64 NumPy by a relative 2.2, where 0.001 is allowed. The plugin is to blame.
wrong-op: conv-bias-add-relu (graph mode, forward, bfloat16, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) differs from float64 NumPy by a relative 3.7, where 0.12 is allowed. The plugin is to blame.
wrong-op: conv-new-weights (graph mode, forward, float32, shapes 2x6x6x3, 3x3x3x4, 3x3x3x4) differs from float64 NumPy by a relative 2.3, where 0.001 is allowed. The plugin is to blame.</failure>
    </testcase>
    <testcase name="speed on cnn" time="57.4" classname="2.21-zentf">
      <failure type="regresses" message="fit takes 2.09 times as long as on the baseline 2.21.0-cpu (1.77 to 2.46; 165 ms a step): the loss is in op time, above all Conv2DBackpropFilter, Conv2DBackpropInput, MaxPoolGrad.">regresses: fit takes 2.09 times as long as on the baseline 2.21.0-cpu (1.77 to 2.46; 165 ms a step): the loss is in op time, above all Conv2DBackpropFilter, Conv2DBackpropInput, MaxPoolGrad. TensorFlow is to blame.
slower-than-cpu: fit takes 1.30 times as long as without the plugin (1.03 to 1.64; 165 ms a step): the loss is in op time, above all Conv2DBackpropFilter, _ZenFusedConv2D, Conv2DBackpropInput. The plugin is to blame.</failure>
    </testcase>
    <testcase name="speed on bilstm" time="95.2" classname="2.21-zentf">
      <failure type="regresses" message="fit takes 3.75 times as long as on the baseline 2.21.0-cpu (1.24 to 11.39; 49.7 ms a step): the loss is in op time, above all _ZenMatMul; of 36.5 ms lost, the pipeline alone loses 0.626 ms and the model on cached input 138 ms.">regresses: fit takes 3.75 times as long as on the baseline 2.21.0-cpu (1.24 to 11.39; 49.7 ms a step): the loss is in op time, above all _ZenMatMul; of 36.5 ms lost, the pipeline alone loses 0.626 ms and the model on cached input 138 ms. The plugin is to blame.
slower-than-cpu: fit takes 5.04 times as long as without the plugin (1.02 to 24.88; 49.7 ms a step): the loss is in op time, above all _ZenMatMul; of 39.8 ms lost, the pipeline alone loses 0.831 ms and the model on cached input 137 ms. The plugin is to blame.</failure>
    </testcase>
    <testcase name="speed on resnet" time="87.9" classname="2.21-zentf">
      <failure type="regresses" message="fit takes 1.24 times as long as on the baseline 2.21.0-cpu (1.05 to 1.45; 13.9 ms a step): the loss is in op time, above all Conv2DBackpropFilter, _ZenSoftmax, _ZenConv2D; of 2.65 ms lost, the pipeline alone loses 0 ms and the model on cached input 0.656 ms.">regresses: fit takes 1.24 times as long as on the baseline 2.21.0-cpu (1.05 to 1.45; 13.9 ms a step): the loss is in op time, above all Conv2DBackpropFilter, _ZenSoftmax, _ZenConv2D; of 2.65 ms lost, the pipeline alone loses 0 ms and the model on cached input 0.656 ms. The plugin is to blame.</failure>
    </testcase>
    <testcase name="memory on cnn" time="22.1" classname="2.21-zentf">
      <system-out>No leak or hang in 14.7 s and 75 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="38.7" classname="2.21-zentf">
      <system-out>No leak or hang in 30.5 s and 64 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="24.2" classname="2.21-zentf">
      <system-out>No leak or hang in 18.8 s and 74 steps of fit, predict. Some take many minutes to show: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="28.0" classname="2.21-zentf">
      <failure type="replica-mismatch" message="On 8 CPU replicas at a global batch of 32, the weights' change differs from one device's by 35%: a fault, not a setting.">replica-mismatch: On 8 CPU replicas at a global batch of 32, the weights' change differs from one device's by 35%: a fault, not a setting. The plugin is to blame.</failure>
    </testcase>
    <testcase name="replicas on bilstm" time="6.1" classname="2.21-zentf">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="replicas on resnet" time="4.2" classname="2.21-zentf">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
The model may work per batch, so each replica got the same examples.
Data: generated JPEG images.</system-out>
    </testcase>
  </testsuite>
</testsuites>
