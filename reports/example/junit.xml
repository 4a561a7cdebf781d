<?xml version="1.0" encoding="utf-8"?>
<testsuites name="pinprobe" tests="102" failures="9" errors="0" skipped="35" time="793.9">
  <testsuite name="2.8-0.5.0" tests="2" failures="0" errors="0" skipped="2" time="0.0">
    <properties>
      <property name="verdict" value="not-run" />
      <property name="python" value="3.9" />
      <property name="platform" value="macos-arm64" />
      <property name="requirements" value="tensorflow-macos==2.8.0 tensorflow-metal==0.5.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="run" classname="2.8-0.5.0">
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. The plugin fits this TensorFlow (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.8-0.5.0">
      <skipped message="The plugin fits this TensorFlow (read from the binaries, not run)." />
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
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. The plugin fits this TensorFlow (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.9-0.5.0">
      <skipped message="The plugin fits this TensorFlow (read from the binaries, not run)." />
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
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. The plugin fits this TensorFlow (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.12-0.8.0">
      <skipped message="The plugin fits this TensorFlow (read from the binaries, not run)." />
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
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. The plugin fits this TensorFlow (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.12-1.0.0">
      <skipped message="The plugin fits this TensorFlow (read from the binaries, not run)." />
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
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. The plugin fits this TensorFlow (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.14-1.1.0">
      <skipped message="The plugin fits this TensorFlow (read from the binaries, not run)." />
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
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. The plugin fits this TensorFlow (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.16.2-1.2.0">
      <skipped message="The plugin fits this TensorFlow (read from the binaries, not run)." />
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
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64. The plugin fits this TensorFlow (read from the binaries, not run)." />
    </testcase>
    <testcase name="links" time="0" classname="2.19-1.2.0">
      <skipped message="The plugin fits this TensorFlow (read from the binaries, not run)." />
    </testcase>
  </testsuite>
  <testsuite name="2.21-mac-cpu" tests="1" failures="0" errors="0" skipped="1" time="0.0">
    <properties>
      <property name="verdict" value="not-run" />
      <property name="python" value="3.11" />
      <property name="platform" value="macos-arm64" />
      <property name="requirements" value="tensorflow==2.21.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="run" classname="2.21-mac-cpu">
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64." />
    </testcase>
  </testsuite>
  <testsuite name="torch-2.13.0" tests="2" failures="0" errors="0" skipped="2" time="0.0">
    <properties>
      <property name="verdict" value="not-run" />
      <property name="python" value="3.11" />
      <property name="platform" value="macos-arm64" />
      <property name="requirements" value="torch==2.13.0 keras" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="run" classname="torch-2.13.0">
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64." />
    </testcase>
    <testcase name="links" time="0" classname="torch-2.13.0">
      <skipped message="Not applicable: this check reads only TensorFlow's plugins." />
    </testcase>
  </testsuite>
  <testsuite name="mlx-0.32.5" tests="2" failures="0" errors="0" skipped="2" time="0.0">
    <properties>
      <property name="verdict" value="not-run" />
      <property name="python" value="3.11" />
      <property name="platform" value="macos-arm64" />
      <property name="requirements" value="mlx==0.32.5 keras keras-mlx" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="run" classname="mlx-0.32.5">
      <skipped message="This pair is for macos-arm64, and this machine is linux-x86_64." />
    </testcase>
    <testcase name="links" time="0" classname="mlx-0.32.5">
      <skipped message="Not applicable: this check reads only TensorFlow's plugins." />
    </testcase>
  </testsuite>
  <testsuite name="2.15.1-cpu" tests="16" failures="0" errors="0" skipped="2" time="89.5">
    <properties>
      <property name="verdict" value="ok" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow-cpu==2.15.1" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="numerics on cnn" time="5.4" classname="2.15.1-cpu">
      <system-out>258 of 280 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="13.7" classname="2.15.1-cpu">
      <system-out>270 of 303 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="4.8" classname="2.15.1-cpu">
      <system-out>212 of 278 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="3.2" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="5.3" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="2.2" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="19.7" classname="2.15.1-cpu">
      <system-out>204 op tests ran on the CPU.
Some op tests have no reference and ran on the CPU, so their results were only checked to be finite, and alike in eager and graph mode: mel-spectrogram, ctc, resize-bicubic, resize-lanczos, crop-and-resize, adjust-hue.</system-out>
    </testcase>
    <testcase name="speed on cnn" time="1.2" classname="2.15.1-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 41.3 ms, predict 59.2 ms.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="2.2" classname="2.15.1-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 16.4 ms, predict 44.2 ms.
Data: generated texts.
Recurrent layers ran as the step-by-step loop, not as a fused kernel.</system-out>
    </testcase>
    <testcase name="speed on resnet" time="1.6" classname="2.15.1-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 3.67 ms, predict 98.6 ms.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="6.0" classname="2.15.1-cpu">
      <system-out>No leak or hang in 4.91 s and 72 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="9.2" classname="2.15.1-cpu">
      <system-out>No leak or hang in 5.8 s and 74 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="7.7" classname="2.15.1-cpu">
      <system-out>No leak or hang in 6.12 s and 177 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="7.3" classname="2.15.1-cpu">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="0.0" classname="2.15.1-cpu">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
    <testcase name="replicas on resnet" time="0.0" classname="2.15.1-cpu">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
  </testsuite>
  <testsuite name="2.21.0-cpu" tests="16" failures="0" errors="0" skipped="2" time="128.2">
    <properties>
      <property name="verdict" value="ok" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow-cpu==2.21.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="numerics on cnn" time="14.3" classname="2.21.0-cpu">
      <system-out>258 of 280 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="9.7" classname="2.21.0-cpu">
      <system-out>270 of 303 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="6.0" classname="2.21.0-cpu">
      <system-out>212 of 278 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="4.1" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="6.0" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="9.3" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
It stopped once in fit (killed by SIGSEGV), but not in a fresh process.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="38.4" classname="2.21.0-cpu">
      <system-out>204 op tests ran on the CPU.
Some op tests have no reference and ran on the CPU, so their results were only checked to be finite, and alike in eager and graph mode: mel-spectrogram, ctc, resize-bicubic, resize-lanczos, crop-and-resize, adjust-hue.</system-out>
    </testcase>
    <testcase name="speed on cnn" time="1.8" classname="2.21.0-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 72.6 ms, predict 74.7 ms.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="1.7" classname="2.21.0-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 19.9 ms, predict 77.3 ms.
Data: generated texts.
Recurrent layers ran as the step-by-step loop, not as a fused kernel.</system-out>
    </testcase>
    <testcase name="speed on resnet" time="2.3" classname="2.21.0-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 15 ms, predict 124 ms.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="8.2" classname="2.21.0-cpu">
      <system-out>No leak or hang in 4.21 s and 72 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="4.3" classname="2.21.0-cpu">
      <system-out>No leak or hang in 2.95 s and 105 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="9.1" classname="2.21.0-cpu">
      <system-out>No leak or hang in 7.92 s and 163 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="13.0" classname="2.21.0-cpu">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="0.0" classname="2.21.0-cpu">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
    <testcase name="replicas on resnet" time="0.0" classname="2.21.0-cpu">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
  </testsuite>
  <testsuite name="2.15.1-itex" tests="17" failures="2" errors="0" skipped="2" time="146.9">
    <properties>
      <property name="verdict" value="wrong-op" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow==2.15.1 intel-extension-for-tensorflow[cpu]==2.15.0.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="links" time="0" classname="2.15.1-itex">
      <system-out>The plugin fits this TensorFlow, and a real import worked.</system-out>
    </testcase>
    <testcase name="numerics on cnn" time="8.5" classname="2.15.1-itex">
      <system-out>275 of 280 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the same pair without its plugin and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="15.1" classname="2.15.1-itex">
      <system-out>302 of 303 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the same pair without its plugin and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="6.3" classname="2.15.1-itex">
      <system-out>278 of 278 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the baseline.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="2.3" classname="2.15.1-itex">
      <system-out>Healthy, and in step with the baseline 2.15.1-cpu, for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="7.5" classname="2.15.1-itex">
      <system-out>Healthy, and in step with the baseline 2.15.1-cpu, for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="2.4" classname="2.15.1-itex">
      <system-out>Healthy, and in step with the baseline 2.15.1-cpu, for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="22.1" classname="2.15.1-itex">
      <failure type="wrong-op" message="conv-bias-add-argument (graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) overwrote a tensor that it was given.">wrong-op: conv-bias-add-argument (graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) overwrote a tensor that it was given. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on cnn" time="20.9" classname="2.15.1-itex">
      <system-out>Time against the run without the plugin: fit 1.01, predict 1.04 times as long. Time against the baseline 2.15.1-cpu: fit 1.02, predict 1.04 times as long.
The timing was too noisy to decide fit against the run without the plugin, predict against the run without the plugin, predict against the baseline 2.15.1-cpu.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="28.8" classname="2.15.1-itex">
      <failure type="regresses" message="fit takes 1.69 times as long as on the baseline 2.15.1-cpu (1.55 to 1.84; 32.9 ms a step): the extra time goes to running ops, above all _ITEXMatMul.">regresses: fit takes 1.69 times as long as on the baseline 2.15.1-cpu (1.55 to 1.84; 32.9 ms a step): the extra time goes to running ops, above all _ITEXMatMul. The plugin is at fault: this doesn't happen without it.
slower-than-cpu: fit takes 1.60 times as long as without the plugin (1.45 to 1.75; 32.9 ms a step): the extra time goes to running ops, above all _ITEXMatMul. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on resnet" time="6.3" classname="2.15.1-itex">
      <system-out>Time against the run without the plugin: fit 1.01, predict 1.03 times as long. Time against the baseline 2.15.1-cpu: fit 0.96, predict 0.99 times as long.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="4.5" classname="2.15.1-itex">
      <system-out>No leak or hang in 3.45 s and 72 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="6.6" classname="2.15.1-itex">
      <system-out>No leak or hang in 3.35 s and 73 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="7.6" classname="2.15.1-itex">
      <system-out>No leak or hang in 6.26 s and 379 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="8.0" classname="2.15.1-itex">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="0.0" classname="2.15.1-itex">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
    <testcase name="replicas on resnet" time="0.0" classname="2.15.1-itex">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
  </testsuite>
  <testsuite name="2.21-zentf" tests="17" failures="6" errors="0" skipped="6" time="166.3">
    <properties>
      <property name="verdict" value="diverges" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow-cpu==2.21.0 zentf==2.21.0.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="links" time="0" classname="2.21-zentf">
      <system-out>The plugin fits this TensorFlow, and a real import worked.</system-out>
    </testcase>
    <testcase name="numerics on cnn" time="11.3" classname="2.21-zentf">
      <failure type="diverges" message="In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 30%, where 0.03% is allowed.">diverges: In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 30%, where 0.03% is allowed. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="numerics on bilstm" time="16.9" classname="2.21-zentf">
      <system-out>302 of 303 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the same pair without its plugin and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="6.8" classname="2.21-zentf">
      <failure type="diverges" message="In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 6%, where 0.03% is allowed.">diverges: In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 6%, where 0.03% is allowed. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="convergence on cnn" time="4.8" classname="2.21-zentf">
      <failure type="diverges" message="At batch size 32, the loss ends at 1.8, against 0.00411 without the plugin.">diverges: At batch size 32, the loss ends at 1.8, against 0.00411 without the plugin. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="convergence on bilstm" time="12.8" classname="2.21-zentf">
      <system-out>Healthy, and in step with the baseline 2.21.0-cpu, for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="7.7" classname="2.21-zentf">
      <failure type="diverges" message="At batch size 16, the loss is 1.13 in epoch 1, and 0.793 without the plugin, from the same start.">diverges: At batch size 16, the loss is 1.13 in epoch 1, and 0.793 without the plugin, from the same start. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="ops" time="47.6" classname="2.21-zentf">
      <failure type="wrong-op" message="batch-matmul-broadcast (graph mode, forward+backward, float32, shapes 2x3x4x8, 1x8x6) raised InternalError: _ZenBatchMatMul execution failed [Op:__inference_both_9745].">wrong-op: batch-matmul-broadcast (graph mode, forward+backward, float32, shapes 2x3x4x8, 1x8x6) raised InternalError: _ZenBatchMatMul execution failed [Op:__inference_both_9745]. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-valid (graph mode, forward, bfloat16, shapes 2x8x8x3, 3x3x3x4) differs from float64 NumPy by 240%, where 12% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-strided (graph mode, forward, bfloat16, shapes 1x5x3x17, 3x2x17x3) differs from float64 NumPy by 290%, where 12% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-dilated (graph mode, forward, bfloat16, shapes 2x8x8x3, 3x3x3x4) differs from float64 NumPy by 310%, where 12% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-grouped (eager mode, forward, float32, shapes 2x5x5x4, 3x3x2x6) raised InvalidArgumentError: input and filter must have the same depth: 4 vs 2 [Op:Conv2D]. The plugin is at fault: this doesn't happen without it.
wrong-op: depthwise-strided (graph mode, forward, float32, shapes 1x5x3x17, 3x3x17x1) differs from float64 NumPy by 220%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-relu (eager and graph mode, forward, float32, shapes 1x5x3x17, 3x2x17x3, 3) differs from float64 NumPy by 280%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-leaky-relu (eager and graph mode, forward, float32, shapes 1x1x1x1, 1x1x1x1, 1) differs from float64 NumPy by 290%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-swish (eager and graph mode, forward, float32, shapes 1x1x1x1, 1x1x1x1, 1) differs from float64 NumPy by 88%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-new-weights (graph mode, forward, float32, shapes 2x6x6x3, 3x3x3x4, 3x3x3x4) differs from float64 NumPy by 230%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on cnn" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check speed." />
    </testcase>
    <testcase name="speed on bilstm" time="33.4" classname="2.21-zentf">
      <failure type="regresses" message="fit takes 7.61 times as long as on the baseline 2.21.0-cpu (3.83 to 15.11; 208 ms a step): the extra time is idle or host time, outside any op.">regresses: fit takes 7.61 times as long as on the baseline 2.21.0-cpu (3.83 to 15.11; 208 ms a step): the extra time is idle or host time, outside any op. The plugin is at fault: this doesn't happen without it.
slower-than-cpu: fit takes 8.26 times as long as without the plugin (3.96 to 17.26; 208 ms a step): the extra time is idle or host time, outside any op. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on resnet" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check speed." />
    </testcase>
    <testcase name="memory on cnn" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check memory." />
    </testcase>
    <testcase name="memory on bilstm" time="13.3" classname="2.21-zentf">
      <system-out>No leak or hang in 10.6 s and 61 steps of fit, predict. A leak of under 18 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check memory." />
    </testcase>
    <testcase name="replicas on cnn" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check replicas." />
    </testcase>
    <testcase name="replicas on bilstm" time="11.7" classname="2.21-zentf">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="replicas on resnet" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check replicas." />
    </testcase>
  </testsuite>
  <testsuite name="jax-0.10.2" tests="17" failures="1" errors="0" skipped="4" time="263.0">
    <properties>
      <property name="verdict" value="regresses" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="jax==0.10.2 keras" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="links" time="0" classname="jax-0.10.2">
      <skipped message="Not applicable: this check reads only TensorFlow's plugins." />
    </testcase>
    <testcase name="numerics on cnn" time="47.5" classname="jax-0.10.2">
      <system-out>272 of 277 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="41.8" classname="jax-0.10.2">
      <system-out>299 of 300 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated texts, batched in NumPy.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="11.5" classname="jax-0.10.2">
      <system-out>275 of 275 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the baseline.
Data: generated images, without the JPEG pipeline.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="12.6" classname="jax-0.10.2">
      <system-out>Healthy, and in step with the baseline 2.21.0-cpu, for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="12.1" classname="jax-0.10.2">
      <system-out>Healthy, and in step with the baseline 2.21.0-cpu, for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts, batched in NumPy.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="4.1" classname="jax-0.10.2">
      <system-out>Healthy, and in step with the baseline 2.21.0-cpu, for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images, without the JPEG pipeline.</system-out>
    </testcase>
    <testcase name="ops" time="99.3" classname="jax-0.10.2">
      <system-out>98 op tests ran on the CPU.
The op tests are of keras.ops and Keras's layers. TensorFlow's own are not applicable.</system-out>
    </testcase>
    <testcase name="speed on cnn" time="11.9" classname="jax-0.10.2">
      <failure type="regresses" message="fit takes 3.55 times as long as on the baseline 2.21.0-cpu (3.01 to 4.18; 222 ms a step): it isn't retracing, and one of the two has no profiler to tell more.">regresses: fit takes 3.55 times as long as on the baseline 2.21.0-cpu (3.01 to 4.18; 222 ms a step): it isn't retracing, and one of the two has no profiler to tell more. What differs from 2.21.0-cpu: JAX 0.10.2 in place of TensorFlow 2.21.0, h5py 3.16.0 in place of 3.14.0.</failure>
    </testcase>
    <testcase name="speed on bilstm" time="1.9" classname="jax-0.10.2">
      <system-out>Time against the baseline 2.21.0-cpu: fit 0.58, predict 0.05 times as long.
Data: generated texts, batched in NumPy.
Recurrent layers ran inside XLA, which hides their kernels.</system-out>
    </testcase>
    <testcase name="speed on resnet" time="0.6" classname="jax-0.10.2">
      <system-out>Time against the baseline 2.21.0-cpu: fit 0.24, predict 0.04 times as long.
Data: generated images, without the JPEG pipeline.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="11.3" classname="jax-0.10.2">
      <system-out>No leak or hang in 6.95 s and 81 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="4.2" classname="jax-0.10.2">
      <system-out>No leak or hang in 2.66 s and 418 steps of fit, predict. A leak of under 5.23 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts, batched in NumPy.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="4.2" classname="jax-0.10.2">
      <system-out>No leak or hang in 2.22 s and 1226 steps of fit, predict. A leak of under 784 bytes a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images, without the JPEG pipeline.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="0.0" classname="jax-0.10.2">
      <skipped message="Not applicable: replicas are only built on TensorFlow." />
    </testcase>
    <testcase name="replicas on bilstm" time="0.0" classname="jax-0.10.2">
      <skipped message="Not applicable: replicas are only built on TensorFlow." />
    </testcase>
    <testcase name="replicas on resnet" time="0.0" classname="jax-0.10.2">
      <skipped message="Not applicable: replicas are only built on TensorFlow." />
    </testcase>
  </testsuite>
</testsuites>

<!-- Written by pinprobe, which replaces this file unless you edit it. (75cff97c0853bc57) -->
