<?xml version="1.0" encoding="utf-8"?>
<testsuites name="pinprobe" tests="102" failures="12" errors="0" skipped="23" time="3100.1">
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
  <testsuite name="2.15.1-cpu" tests="16" failures="0" errors="0" skipped="0" time="370.1">
    <properties>
      <property name="verdict" value="ok" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow-cpu==2.15.1" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="numerics on cnn" time="21.2" classname="2.15.1-cpu">
      <system-out>258 of 279 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="51.0" classname="2.15.1-cpu">
      <system-out>270 of 302 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="25.9" classname="2.15.1-cpu">
      <system-out>212 of 277 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="14.7" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="20.9" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="8.1" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="68.2" classname="2.15.1-cpu">
      <system-out>204 op tests ran on the CPU.
Some op tests have no reference and ran on the CPU, so their results were only checked to be finite, and alike in eager and graph mode: mel-spectrogram, ctc, resize-bicubic, resize-lanczos, crop-and-resize, adjust-hue.</system-out>
    </testcase>
    <testcase name="speed on cnn" time="5.0" classname="2.15.1-cpu">
      <system-out>There is no other pair to time it against. A step takes: fit 220 ms, predict 232 ms.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="7.8" classname="2.15.1-cpu">
      <system-out>There is no other pair to time it against. A step takes: fit 101 ms, predict 139 ms.
Data: generated texts.
Recurrent layers ran as the step-by-step loop, not as a fused kernel.</system-out>
    </testcase>
    <testcase name="speed on resnet" time="4.8" classname="2.15.1-cpu">
      <system-out>There is no other pair to time it against. A step takes: fit 24 ms, predict 284 ms.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="30.1" classname="2.15.1-cpu">
      <system-out>No leak or hang in 21.1 s and 76 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="16.9" classname="2.15.1-cpu">
      <system-out>No leak or hang in 10.8 s and 72 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="39.9" classname="2.15.1-cpu">
      <system-out>No hang, and no growth beyond what is noted, in 26.4 s and 150 steps of fit, predict. A leak of under 8.65 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated JPEG images.
Each call of predict keeps 6.66 KB, which matters only after hundreds of thousands of calls.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="24.0" classname="2.15.1-cpu">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="19.7" classname="2.15.1-cpu">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="replicas on resnet" time="11.9" classname="2.15.1-cpu">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
The model may work per batch, so each replica got the same examples.
Data: generated JPEG images.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="2.21.0-cpu" tests="16" failures="0" errors="0" skipped="0" time="426.6">
    <properties>
      <property name="verdict" value="ok" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow-cpu==2.21.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="numerics on cnn" time="53.1" classname="2.21.0-cpu">
      <system-out>258 of 279 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="52.0" classname="2.21.0-cpu">
      <system-out>270 of 302 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="36.2" classname="2.21.0-cpu">
      <system-out>212 of 277 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="14.8" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="18.6" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="20.9" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="68.4" classname="2.21.0-cpu">
      <system-out>204 op tests ran on the CPU.
Some op tests have no reference and ran on the CPU, so their results were only checked to be finite, and alike in eager and graph mode: mel-spectrogram, ctc, resize-bicubic, resize-lanczos, crop-and-resize, adjust-hue.</system-out>
    </testcase>
    <testcase name="speed on cnn" time="6.0" classname="2.21.0-cpu">
      <system-out>There is no other pair to time it against. A step takes: fit 324 ms, predict 215 ms.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="4.6" classname="2.21.0-cpu">
      <system-out>There is no other pair to time it against. A step takes: fit 92.5 ms, predict 170 ms.
Data: generated texts.
Recurrent layers ran as the step-by-step loop, not as a fused kernel.</system-out>
    </testcase>
    <testcase name="speed on resnet" time="6.4" classname="2.21.0-cpu">
      <system-out>There is no other pair to time it against. A step takes: fit 19 ms, predict 530 ms.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="24.5" classname="2.21.0-cpu">
      <system-out>No leak or hang in 22.2 s and 61 steps of fit, predict. A leak of under 18 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="13.4" classname="2.21.0-cpu">
      <system-out>No leak or hang in 9.35 s and 72 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="18.4" classname="2.21.0-cpu">
      <system-out>No leak or hang in 16.5 s and 89 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="52.2" classname="2.21.0-cpu">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="22.7" classname="2.21.0-cpu">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="replicas on resnet" time="14.4" classname="2.21.0-cpu">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
The model may work per batch, so each replica got the same examples.
Data: generated JPEG images.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="2.15.1-itex" tests="17" failures="2" errors="0" skipped="0" time="726.1">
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
    <testcase name="numerics on cnn" time="68.8" classname="2.15.1-itex">
      <system-out>274 of 279 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the same pair without its plugin and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="156.6" classname="2.15.1-itex">
      <system-out>301 of 302 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the same pair without its plugin and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="31.1" classname="2.15.1-itex">
      <system-out>277 of 277 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the same pair without its plugin and the baseline.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="30.8" classname="2.15.1-itex">
      <system-out>Healthy, and in step with the baseline 2.15.1-cpu and the run without the plugin, for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="49.1" classname="2.15.1-itex">
      <system-out>Healthy, and in step with the baseline 2.15.1-cpu and the run without the plugin, for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="12.8" classname="2.15.1-itex">
      <system-out>Healthy, and in step with the baseline 2.15.1-cpu and the run without the plugin, for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="60.3" classname="2.15.1-itex">
      <failure type="wrong-op" message="conv-bias-add-argument (graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) overwrote a tensor that it was given.">wrong-op: conv-bias-add-argument (graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) overwrote a tensor that it was given. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on cnn" time="9.7" classname="2.15.1-itex">
      <system-out>Time against the run without the plugin: fit 0.65, predict 0.96 times as long. Time against the baseline 2.15.1-cpu: fit 0.68, predict 0.93 times as long.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="114.0" classname="2.15.1-itex">
      <failure type="regresses" message="fit takes 1.88 times as long as on the baseline 2.15.1-cpu (1.80 to 1.97; 619 ms a step): the extra time is idle or host time, outside any op.">regresses: fit takes 1.88 times as long as on the baseline 2.15.1-cpu (1.80 to 1.97; 619 ms a step): the extra time is idle or host time, outside any op. The plugin is at fault: this doesn't happen without it.
slower-than-cpu: fit takes 1.89 times as long as without the plugin (1.71 to 2.09; 619 ms a step): the extra time is idle or host time, outside any op. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on resnet" time="16.6" classname="2.15.1-itex">
      <system-out>Time against the run without the plugin: fit 0.82, predict 0.93 times as long. Time against the baseline 2.15.1-cpu: fit 0.83, predict 0.94 times as long.
The timing was too noisy to decide predict against the baseline 2.15.1-cpu.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="20.1" classname="2.15.1-itex">
      <system-out>No leak or hang in 17.4 s and 69 steps of fit, predict. A leak of under 13.6 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="31.1" classname="2.15.1-itex">
      <system-out>No leak or hang in 13.3 s and 72 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="45.6" classname="2.15.1-itex">
      <system-out>No hang, and no growth beyond what is noted, in 25.8 s and 108 steps of fit, predict. A leak of under 12.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated JPEG images.
Each call of predict keeps 6.57 KB, which matters only after hundreds of thousands of calls.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="32.9" classname="2.15.1-itex">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="34.2" classname="2.15.1-itex">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="replicas on resnet" time="12.4" classname="2.15.1-itex">
      <system-out>8 CPU replicas train as one device does, at a global batch of 32.
The model may work per batch, so each replica got the same examples.
Data: generated JPEG images.</system-out>
    </testcase>
  </testsuite>
  <testsuite name="2.21-zentf" tests="17" failures="9" errors="0" skipped="0" time="963.3">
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
    <testcase name="numerics on cnn" time="95.7" classname="2.21-zentf">
      <failure type="diverges" message="In train_on_batch at step 1 with batch size 1, the loss differs from the float64 reference by 0.26%, where 0.03% is allowed (2.3528 against 2.359).">diverges: In train_on_batch at step 1 with batch size 1, the loss differs from the float64 reference by 0.26%, where 0.03% is allowed (2.3528 against 2.359). The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="numerics on bilstm" time="102.4" classname="2.21-zentf">
      <system-out>301 of 302 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the same pair without its plugin and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="38.9" classname="2.21-zentf">
      <failure type="diverges" message="In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 10%, where 0.03% is allowed.">diverges: In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 10%, where 0.03% is allowed. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="convergence on cnn" time="21.2" classname="2.21-zentf">
      <failure type="diverges" message="At batch size 32, the loss is 2.18 in epoch 2, and 1.3 without the plugin, from the same start.">diverges: At batch size 32, the loss is 2.18 in epoch 2, and 1.3 without the plugin, from the same start. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="convergence on bilstm" time="170.1" classname="2.21-zentf">
      <system-out>Healthy, and in step with the baseline 2.21.0-cpu and the run without the plugin, for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="44.8" classname="2.21-zentf">
      <failure type="diverges" message="At batch size 16, the loss is 0.915 in epoch 1, and 0.793 without the plugin, from the same start.">diverges: At batch size 16, the loss is 0.915 in epoch 1, and 0.793 without the plugin, from the same start. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="ops" time="103.6" classname="2.21-zentf">
      <failure type="wrong-op" message="batch-matmul-broadcast (graph mode, forward+backward, float32, shapes 2x3x4x8, 1x8x6) raised InternalError: _ZenBatchMatMul execution failed [Op:__inference_both_9745].">wrong-op: batch-matmul-broadcast (graph mode, forward+backward, float32, shapes 2x3x4x8, 1x8x6) raised InternalError: _ZenBatchMatMul execution failed [Op:__inference_both_9745]. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-valid (eager and graph mode, forward, float32, shapes 2x8x8x3, 3x3x3x4) differs from float64 NumPy by 240%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-strided (eager and graph mode, forward, float32, shapes 2x6x6x3, 3x3x3x4) differs from float64 NumPy by 280%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-dilated (eager and graph mode, forward, float32, shapes 2x8x8x3, 3x3x3x4) differs from float64 NumPy by 310%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-grouped (eager mode, forward, float32, shapes 2x5x5x4, 3x3x2x6) raised InvalidArgumentError: input and filter must have the same depth: 4 vs 2 [Op:Conv2D]. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-transpose (graph mode, backward, bfloat16, shapes 1x1x1x1, 3x3x1x1) differs from float64 NumPy by 150%, where 12% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: depthwise-strided (graph mode, forward, float32, shapes 2x6x6x3, 3x3x3x2) differs from float64 NumPy by 300%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4) differs from float64 NumPy by 300%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-relu (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4) differs from float64 NumPy by 340%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-relu6 (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4) differs from float64 NumPy by 200%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-leaky-relu (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4) differs from float64 NumPy by 340%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-swish (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4) differs from float64 NumPy by 420%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-add-relu (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) differs from float64 NumPy by 360%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-add-argument (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) differs from float64 NumPy by 370%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: pad-conv (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4) differs from float64 NumPy by 360%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-batch-norm-relu (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 4, 4, 4) differs from float64 NumPy by 440%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-new-weights (graph mode, forward, float32, shapes 2x6x6x3, 3x3x3x4, 3x3x3x4) differs from float64 NumPy by 230%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on cnn" time="68.3" classname="2.21-zentf">
      <failure type="slower-than-cpu" message="fit takes 1.31 times as long as without the plugin (1.05 to 1.63; 323 ms a step): the extra time is idle or host time, outside any op.">slower-than-cpu: fit takes 1.31 times as long as without the plugin (1.05 to 1.63; 323 ms a step): the extra time is idle or host time, outside any op. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on bilstm" time="76.0" classname="2.21-zentf">
      <failure type="regresses" message="fit takes 5.19 times as long as on the baseline 2.21.0-cpu (2.32 to 11.59; 772 ms a step): the extra time is idle or host time, outside any op.">regresses: fit takes 5.19 times as long as on the baseline 2.21.0-cpu (2.32 to 11.59; 772 ms a step): the extra time is idle or host time, outside any op. The plugin is at fault: this doesn't happen without it.
slower-than-cpu: fit takes 4.48 times as long as without the plugin (2.24 to 8.99; 772 ms a step): the extra time is idle or host time, outside any op. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on resnet" time="78.6" classname="2.21-zentf">
      <system-out>Time against the run without the plugin: fit 1.55, predict 1.30 times as long. Time against the baseline 2.21.0-cpu: fit 1.08, predict 1.27 times as long.
The timing was too noisy to decide fit against the baseline 2.21.0-cpu, predict against the baseline 2.21.0-cpu.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="26.1" classname="2.21-zentf">
      <system-out>No leak or hang in 24.1 s and 70 steps of fit, predict. A leak of under 13.2 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="33.1" classname="2.21-zentf">
      <system-out>No leak or hang in 27.2 s and 52 steps of fit, predict. A leak of under 26.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="25.8" classname="2.21-zentf">
      <system-out>No leak or hang in 22.1 s and 60 steps of fit, predict. A leak of under 18.8 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="23.3" classname="2.21-zentf">
      <failure type="replica-mismatch" message="On 8 CPU replicas at a global batch of 32, the weights' change differs from one device's by 15%: a fault, not a setting.">replica-mismatch: On 8 CPU replicas at a global batch of 32, the weights' change differs from one device's by 15%: a fault, not a setting. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="replicas on bilstm" time="38.3" classname="2.21-zentf">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="replicas on resnet" time="17.1" classname="2.21-zentf">
      <failure type="replica-mismatch" message="On 8 CPU replicas at a global batch of 32, the weights' change differs from one device's by 12%: a fault, not a setting.">replica-mismatch: On 8 CPU replicas at a global batch of 32, the weights' change differs from one device's by 12%: a fault, not a setting. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
  </testsuite>
  <testsuite name="jax-0.10.2" tests="17" failures="1" errors="0" skipped="4" time="614.0">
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
    <testcase name="numerics on cnn" time="107.2" classname="jax-0.10.2">
      <system-out>271 of 276 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="92.7" classname="jax-0.10.2">
      <system-out>298 of 299 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated texts, batched in NumPy.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="31.4" classname="jax-0.10.2">
      <system-out>274 of 274 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the baseline.
Data: generated images, without the JPEG pipeline.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="58.1" classname="jax-0.10.2">
      <system-out>Healthy, and in step with the baseline 2.21.0-cpu, for 4 epochs (up to 64 steps) at batch sizes 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="63.4" classname="jax-0.10.2">
      <system-out>Healthy, and in step with the baseline 2.21.0-cpu, for 4 epochs (up to 64 steps) at batch sizes 32, 64, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated texts, batched in NumPy.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="12.1" classname="jax-0.10.2">
      <system-out>Healthy, and in step with the baseline 2.21.0-cpu, for 4 epochs (up to 40 steps) at batch sizes 16, 32, 128. That is too short to show a late divergence; --profile full trains for longer.
Data: generated images, without the JPEG pipeline.</system-out>
    </testcase>
    <testcase name="ops" time="195.0" classname="jax-0.10.2">
      <system-out>95 op tests ran on the CPU.
The op tests are of keras.ops and Keras's layers. TensorFlow's own are not applicable.</system-out>
    </testcase>
    <testcase name="speed on cnn" time="24.1" classname="jax-0.10.2">
      <failure type="regresses" message="fit takes 2.72 times as long as on the baseline 2.21.0-cpu (2.24 to 3.29; 508 ms a step): it isn't retracing, and one of the two has no profiler to tell more.">regresses: fit takes 2.72 times as long as on the baseline 2.21.0-cpu (2.24 to 3.29; 508 ms a step): it isn't retracing, and one of the two has no profiler to tell more. What differs from 2.21.0-cpu: JAX 0.10.2 in place of TensorFlow 2.21.0, h5py 3.16.0 in place of 3.14.0.</failure>
    </testcase>
    <testcase name="speed on bilstm" time="1.6" classname="jax-0.10.2">
      <system-out>Time against the baseline 2.21.0-cpu: fit 0.81, predict 0.09 times as long.
Data: generated texts, batched in NumPy.
Recurrent layers ran inside XLA, which hides their kernels.</system-out>
    </testcase>
    <testcase name="speed on resnet" time="1.2" classname="jax-0.10.2">
      <system-out>Time against the baseline 2.21.0-cpu: fit 0.32, predict 0.04 times as long.
Data: generated images, without the JPEG pipeline.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="16.5" classname="jax-0.10.2">
      <system-out>No leak or hang in 10.6 s and 52 steps of fit, predict. A leak of under 28.1 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="5.5" classname="jax-0.10.2">
      <system-out>No leak or hang in 2.74 s and 143 steps of fit, predict. A leak of under 12.2 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts, batched in NumPy.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="5.2" classname="jax-0.10.2">
      <system-out>No leak or hang in 2.14 s and 510 steps of fit, predict. A leak of under 2.16 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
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
