<?xml version="1.0" encoding="utf-8"?>
<testsuites name="pinprobe" tests="102" failures="7" errors="0" skipped="38" time="479.3">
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
  <testsuite name="2.15.1-cpu" tests="16" failures="0" errors="0" skipped="2" time="61.7">
    <properties>
      <property name="verdict" value="ok" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow-cpu==2.15.1" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="numerics on cnn" time="5.9" classname="2.15.1-cpu">
      <system-out>253 of 273 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="12.7" classname="2.15.1-cpu">
      <system-out>265 of 296 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="4.7" classname="2.15.1-cpu">
      <system-out>207 of 271 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="1.4" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 16 steps) at batch sizes 128.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="2.7" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 32 steps) at batch sizes 64.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="0.7" classname="2.15.1-cpu">
      <system-out>Healthy for 4 epochs (up to 40 steps) at batch sizes 16.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="16.5" classname="2.15.1-cpu">
      <system-out>204 op tests ran on the CPU.
Some op tests have no reference and ran on the CPU, so their results were only checked to be finite, and alike in eager and graph mode: mel-spectrogram, ctc, resize-bicubic, resize-lanczos, crop-and-resize, adjust-hue.
With no plugin or GPU, the op tests left out the half types, and on JAX also eager mode and large shapes. To run them, add --check ops.</system-out>
    </testcase>
    <testcase name="speed on cnn" time="1.7" classname="2.15.1-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 86.3 ms, predict 63 ms.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="0.5" classname="2.15.1-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 37.1 ms.
Data: generated texts.
Recurrent layers ran as the step-by-step loop, not as a fused kernel.</system-out>
    </testcase>
    <testcase name="speed on resnet" time="0.5" classname="2.15.1-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 2.88 ms.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="3.8" classname="2.15.1-cpu">
      <system-out>No leak or hang in 3.02 s and 47 steps of fit, predict. A leak of under 19.6 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="1.8" classname="2.15.1-cpu">
      <system-out>No leak or hang in 1.47 s and 41 steps of fit. A leak of under 11 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="3.2" classname="2.15.1-cpu">
      <system-out>No leak or hang in 2.49 s and 226 steps of fit. A leak of under 1.99 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="5.6" classname="2.15.1-cpu">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="0.0" classname="2.15.1-cpu">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
    <testcase name="replicas on resnet" time="0.0" classname="2.15.1-cpu">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
  </testsuite>
  <testsuite name="2.21.0-cpu" tests="16" failures="0" errors="0" skipped="2" time="75.8">
    <properties>
      <property name="verdict" value="ok" />
      <property name="python" value="3.11" />
      <property name="platform" value="linux-x86_64" />
      <property name="requirements" value="tensorflow-cpu==2.21.0" />
      <property name="os" value="Linux 7.3.0-fc-v793 glibc 2.36" />
    </properties>
    <testcase name="numerics on cnn" time="13.8" classname="2.21.0-cpu">
      <system-out>253 of 273 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="13.4" classname="2.21.0-cpu">
      <system-out>265 of 296 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="6.4" classname="2.21.0-cpu">
      <system-out>207 of 271 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="1.7" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 16 steps) at batch sizes 128.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="2.4" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 32 steps) at batch sizes 64.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="2.1" classname="2.21.0-cpu">
      <system-out>Healthy for 4 epochs (up to 40 steps) at batch sizes 16.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="18.7" classname="2.21.0-cpu">
      <system-out>204 op tests ran on the CPU.
Some op tests have no reference and ran on the CPU, so their results were only checked to be finite, and alike in eager and graph mode: mel-spectrogram, ctc, resize-bicubic, resize-lanczos, crop-and-resize, adjust-hue.
With no plugin or GPU, the op tests left out the half types, and on JAX also eager mode and large shapes. To run them, add --check ops.</system-out>
    </testcase>
    <testcase name="speed on cnn" time="1.9" classname="2.21.0-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 72 ms, predict 95.3 ms.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="0.4" classname="2.21.0-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 30.7 ms.
Data: generated texts.
Recurrent layers ran as the step-by-step loop, not as a fused kernel.</system-out>
    </testcase>
    <testcase name="speed on resnet" time="0.9" classname="2.21.0-cpu">
      <system-out>It has no baseline or plugin to be judged by. Timed alone, a step takes: fit 9.66 ms.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="4.4" classname="2.21.0-cpu">
      <system-out>No leak or hang in 3.5 s and 38 steps of fit, predict. A leak of under 26.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="2.0" classname="2.21.0-cpu">
      <system-out>No leak or hang in 1.53 s and 38 steps of fit. A leak of under 11.8 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="2.3" classname="2.21.0-cpu">
      <system-out>No leak or hang in 1.62 s and 75 steps of fit. A leak of under 6 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="5.4" classname="2.21.0-cpu">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="0.0" classname="2.21.0-cpu">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
    <testcase name="replicas on resnet" time="0.0" classname="2.21.0-cpu">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
  </testsuite>
  <testsuite name="2.15.1-itex" tests="17" failures="2" errors="0" skipped="2" time="98.5">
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
    <testcase name="numerics on cnn" time="9.2" classname="2.15.1-itex">
      <system-out>268 of 273 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="13.8" classname="2.15.1-itex">
      <system-out>295 of 296 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="5.8" classname="2.15.1-itex">
      <system-out>271 of 271 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the baseline.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="1.3" classname="2.15.1-itex">
      <system-out>Healthy, and in step with the baseline 2.15.1-cpu, for 4 epochs (up to 16 steps) at batch sizes 128.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="5.0" classname="2.15.1-itex">
      <system-out>Healthy, and in step with the baseline 2.15.1-cpu, for 4 epochs (up to 32 steps) at batch sizes 64.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="0.9" classname="2.15.1-itex">
      <system-out>Healthy, and in step with the baseline 2.15.1-cpu, for 4 epochs (up to 40 steps) at batch sizes 16.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="ops" time="30.4" classname="2.15.1-itex">
      <failure type="wrong-op" message="conv-bias-add-argument (graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) overwrote a tensor that it was given.">wrong-op: conv-bias-add-argument (graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) overwrote a tensor that it was given. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on cnn" time="4.8" classname="2.15.1-itex">
      <system-out>Time against the run without the plugin: fit 1.07, predict 1.09 times as long. Time against the baseline 2.15.1-cpu: fit 1.06, predict 1.06 times as long.
The timing was too noisy to decide fit against the run without the plugin, predict against the run without the plugin, fit against the baseline 2.15.1-cpu, predict against the baseline 2.15.1-cpu.
A close call was not timed again, since the pair is already slower on another built-in workload. To decide it, add --check speed.
Data: generated images.</system-out>
    </testcase>
    <testcase name="speed on bilstm" time="12.1" classname="2.15.1-itex">
      <failure type="regresses" message="fit takes 1.48 times as long as on the baseline 2.15.1-cpu (1.37 to 1.61; 30.4 ms a step): the extra time goes to running ops, above all AddV2, BiasAdd, NextIteration.">regresses: fit takes 1.48 times as long as on the baseline 2.15.1-cpu (1.37 to 1.61; 30.4 ms a step): the extra time goes to running ops, above all AddV2, BiasAdd, NextIteration. The plugin is at fault: this doesn't happen without it.
slower-than-cpu: fit takes 1.51 times as long as without the plugin (1.38 to 1.65; 30.4 ms a step): the extra time goes to running ops, above all AddV2, NextIteration. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on resnet" time="3.3" classname="2.15.1-itex">
      <system-out>Time against the run without the plugin: fit 0.98 times as long. Time against the baseline 2.15.1-cpu: fit 0.95 times as long.
The timing was too noisy to decide fit against the baseline 2.15.1-cpu.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="2.8" classname="2.15.1-itex">
      <system-out>No leak or hang in 1.97 s and 42 steps of fit, predict. A leak of under 28.1 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="1.2" classname="2.15.1-itex">
      <system-out>No leak or hang in 897 ms and 27 steps of fit. A leak of under 16.7 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="2.1" classname="2.15.1-itex">
      <system-out>No leak or hang in 1.31 s and 131 steps of fit. A leak of under 3.44 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated JPEG images.</system-out>
    </testcase>
    <testcase name="replicas on cnn" time="5.8" classname="2.15.1-itex">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated images.</system-out>
    </testcase>
    <testcase name="replicas on bilstm" time="0.0" classname="2.15.1-itex">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
    <testcase name="replicas on resnet" time="0.0" classname="2.15.1-itex">
      <skipped message="It was run on cnn, which stands for the built-ins here. To run it anyway, add --check replicas." />
    </testcase>
  </testsuite>
  <testsuite name="2.21-zentf" tests="17" failures="4" errors="0" skipped="9" time="104.5">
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
    <testcase name="numerics on cnn" time="14.7" classname="2.21-zentf">
      <failure type="diverges" message="In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 12%, where 0.03% is allowed.">diverges: In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 12%, where 0.03% is allowed. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="numerics on bilstm" time="15.6" classname="2.21-zentf">
      <system-out>295 of 296 tensors over 6 steps at batch sizes 1, 2, 3, 7, 16, 128 were compared, and agree with the float64 reference and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="8.3" classname="2.21-zentf">
      <failure type="diverges" message="In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 6%, where 0.03% is allowed.">diverges: In predict_on_batch at step 2 with batch size 16, the output differs from the float64 reference by 6%, where 0.03% is allowed. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="convergence on cnn" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check convergence." />
    </testcase>
    <testcase name="convergence on bilstm" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since another built-in workload already gives wrong results. To run it anyway, add --check convergence." />
    </testcase>
    <testcase name="convergence on resnet" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check convergence." />
    </testcase>
    <testcase name="ops" time="37.9" classname="2.21-zentf">
      <failure type="wrong-op" message="batch-matmul-broadcast (graph mode, forward+backward, float32, shapes 2x3x4x8, 1x8x6) raised InternalError: _ZenBatchMatMul execution failed [Op:__inference_both_9745].">wrong-op: batch-matmul-broadcast (graph mode, forward+backward, float32, shapes 2x3x4x8, 1x8x6) raised InternalError: _ZenBatchMatMul execution failed [Op:__inference_both_9745]. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-valid (eager and graph mode, forward, float32, shapes 2x8x8x3, 3x3x3x4) differs from float64 NumPy by 240%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-strided (eager and graph mode, forward, float32, shapes 2x6x6x3, 3x3x3x4) differs from float64 NumPy by 280%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-dilated (eager and graph mode, forward, float32, shapes 2x8x8x3, 3x3x3x4) differs from float64 NumPy by 310%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-grouped (eager mode, forward, float32, shapes 2x5x5x4, 3x3x2x6) raised InvalidArgumentError: input and filter must have the same depth: 4 vs 2 [Op:Conv2D]. The plugin is at fault: this doesn't happen without it.
wrong-op: conv2d-transpose (graph mode, backward, bfloat16, shapes 1x1x1x1, 3x3x1x1) differs from float64 NumPy by 150%, where 12% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: depthwise-strided (graph mode, forward, float32, shapes 1x5x3x17, 3x3x17x1) differs from float64 NumPy by 220%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-layer-relu (eager and graph mode, forward, float32, shape 1x6x6x3) differs from float64 NumPy by 490%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias (eager and graph mode, forward, float32, shapes 1x1x1x1, 1x1x1x1, 1) differs from float64 NumPy by 24%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-relu (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4) differs from float64 NumPy by 270%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-relu6 (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4) differs from float64 NumPy by 200%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-leaky-relu (eager and graph mode, forward, float32, shapes 1x1x1x1, 1x1x1x1, 1) differs from float64 NumPy by 290%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-swish (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4) differs from float64 NumPy by 340%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-add-relu (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) differs from float64 NumPy by 320%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-bias-add-argument (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 2x5x5x4) differs from float64 NumPy by 300%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: pad-conv (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4) differs from float64 NumPy by 210%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-batch-norm-relu (eager and graph mode, forward, float32, shapes 2x5x5x3, 3x3x3x4, 4, 4, 4, 4) differs from float64 NumPy by 440%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.
wrong-op: conv-new-weights (graph mode, forward, float32, shapes 2x6x6x3, 3x3x3x4, 3x3x3x4) differs from float64 NumPy by 220%, where 0.1% is allowed. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on cnn" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check speed." />
    </testcase>
    <testcase name="speed on bilstm" time="15.1" classname="2.21-zentf">
      <failure type="regresses" message="fit takes 3.64 times as long as on the baseline 2.21.0-cpu (1.20 to 11.06; 114 ms a step): the extra time goes to running ops, above all _ZenMatMul.">regresses: fit takes 3.64 times as long as on the baseline 2.21.0-cpu (1.20 to 11.06; 114 ms a step): the extra time goes to running ops, above all _ZenMatMul. The plugin is at fault: this doesn't happen without it.
slower-than-cpu: fit takes 3.83 times as long as without the plugin (1.39 to 10.50; 114 ms a step): the extra time goes to running ops, above all _ZenMatMul. The plugin is at fault: this doesn't happen without it.</failure>
    </testcase>
    <testcase name="speed on resnet" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check speed." />
    </testcase>
    <testcase name="memory on cnn" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check memory." />
    </testcase>
    <testcase name="memory on bilstm" time="4.8" classname="2.21-zentf">
      <system-out>No leak or hang in 2.39 s and 17 steps of fit. A leak of under 26.5 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check memory." />
    </testcase>
    <testcase name="replicas on cnn" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check replicas." />
    </testcase>
    <testcase name="replicas on bilstm" time="8.1" classname="2.21-zentf">
      <system-out>2 CPU replicas train as one device does, at a global batch of 8.
Data: generated texts.</system-out>
    </testcase>
    <testcase name="replicas on resnet" time="0.0" classname="2.21-zentf">
      <skipped message="Left out, since the workload already gives wrong results in numerics. To run it anyway, add --check replicas." />
    </testcase>
  </testsuite>
  <testsuite name="jax-0.10.2" tests="17" failures="1" errors="0" skipped="4" time="138.8">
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
    <testcase name="numerics on cnn" time="22.1" classname="jax-0.10.2">
      <system-out>196 of 201 tensors over 6 steps at batch sizes 2, 7, 16 were compared, and agree with the float64 reference and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated images.</system-out>
    </testcase>
    <testcase name="numerics on bilstm" time="33.9" classname="jax-0.10.2">
      <system-out>217 of 218 tensors over 6 steps at batch sizes 2, 7, 16 were compared, and agree with the float64 reference and the baseline.
Too sensitive to rounding to be compared: accuracy.
Data: generated texts, batched in NumPy.</system-out>
    </testcase>
    <testcase name="numerics on resnet" time="9.0" classname="jax-0.10.2">
      <system-out>199 of 199 tensors over 6 steps at batch sizes 2, 7, 16 were compared, and agree with the float64 reference and the baseline.
Data: generated images, without the JPEG pipeline.</system-out>
    </testcase>
    <testcase name="convergence on cnn" time="3.3" classname="jax-0.10.2">
      <system-out>Healthy, and in step with the baseline 2.21.0-cpu, for 4 epochs (up to 16 steps) at batch sizes 128.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated images.</system-out>
    </testcase>
    <testcase name="convergence on bilstm" time="0.5" classname="jax-0.10.2">
      <system-out>Healthy, and in step with the baseline 2.21.0-cpu, for 4 epochs (up to 32 steps) at batch sizes 64.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated texts, batched in NumPy.</system-out>
    </testcase>
    <testcase name="convergence on resnet" time="1.8" classname="jax-0.10.2">
      <system-out>Healthy, and in step with the baseline 2.21.0-cpu, for 4 epochs (up to 40 steps) at batch sizes 16.
It trained for too short a time to show a late divergence. --profile full trains for longer.
Data: generated images, without the JPEG pipeline.</system-out>
    </testcase>
    <testcase name="ops" time="43.7" classname="jax-0.10.2">
      <system-out>98 op tests ran on the CPU.
With no plugin or GPU, the op tests left out the half types, and on JAX also eager mode and large shapes. To run them, add --check ops.
The op tests are of keras.ops and Keras's layers. TensorFlow's own are not applicable.</system-out>
    </testcase>
    <testcase name="speed on cnn" time="11.7" classname="jax-0.10.2">
      <failure type="regresses" message="fit takes 3.22 times as long as on the baseline 2.21.0-cpu (2.60 to 3.98; 225 ms a step): it isn't retracing, and one of the two has no profiler to tell more.">regresses: fit takes 3.22 times as long as on the baseline 2.21.0-cpu (2.60 to 3.98; 225 ms a step): it isn't retracing, and one of the two has no profiler to tell more. What differs from 2.21.0-cpu: JAX 0.10.2 in place of TensorFlow 2.21.0, h5py 3.16.0 in place of 3.14.0.</failure>
    </testcase>
    <testcase name="speed on bilstm" time="1.0" classname="jax-0.10.2">
      <system-out>Time against the baseline 2.21.0-cpu: fit 0.52 times as long.
Data: generated texts, batched in NumPy.
Recurrent layers ran inside XLA, which hides their kernels.</system-out>
    </testcase>
    <testcase name="speed on resnet" time="0.2" classname="jax-0.10.2">
      <system-out>Time against the baseline 2.21.0-cpu: fit 0.44 times as long.
Data: generated images, without the JPEG pipeline.</system-out>
    </testcase>
    <testcase name="memory on cnn" time="7.2" classname="jax-0.10.2">
      <system-out>No leak or hang in 3.65 s and 73 steps of fit, predict. A leak of under 28.1 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated images.</system-out>
    </testcase>
    <testcase name="memory on bilstm" time="1.8" classname="jax-0.10.2">
      <system-out>No leak or hang in 1.44 s and 92 steps of fit. A leak of under 4.89 KB a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
Data: generated texts, batched in NumPy.</system-out>
    </testcase>
    <testcase name="memory on resnet" time="2.6" classname="jax-0.10.2">
      <system-out>No leak or hang in 1.1 s and 599 steps of fit. A leak of under 751 bytes a step could be missed. To watch for longer: `pinprobe run --soak 30m`.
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

<!-- Written by pinprobe, which replaces this file unless you edit it. (bd3332fac092b288) -->
