# For `promtool test rules`. Each test lists all that fires, so the other series must stay quiet.
rule_files: [../config/alerts.yml]
evaluation_interval: 1m
tests:
  - name: daemons
    interval: 1m
    input_series:
      - { series: 'up{job="framelathe",instance="gone"}', values: 1x5 0x14 }
      - { series: 'up{job="framelathe",instance="blinks"}', values: 1x18 0x1 }
      - { series: 'up{job="other",instance="gone"}', values: 0x20 }
      - { series: 'framelathe_start_time_seconds{instance="crashes"}', values: 0+60x20 }
      - { series: 'framelathe_start_time_seconds{instance="updated"}', values: 0x10 600x9 }
      - { series: 'framelathe_last_reload_refused{instance="refused"}', values: 0x5 1x14 }
      - { series: 'framelathe_last_reload_refused{instance="mended"}', values: 1x10 0x9 }
    promql_expr_test:
      - &firing
        expr: count by (alertname, instance, pipeline, output) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { value: 1, labels: '{alertname="FramelatheDown",instance="gone"}' }
          - { value: 1, labels: '{alertname="FramelatheRestarting",instance="crashes"}' }
          - { value: 1, labels: '{alertname="FramelatheReloadRefused",instance="refused"}' }

  - name: nothing is scraped
    interval: 1m
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { value: 1, labels: '{alertname="FramelatheDown"}' }

  - name: cameras and outputs
    interval: 1m
    input_series:
      - { series: 'up{job="framelathe"}', values: 1x20 }
      - { series: 'framelathe_pipeline_up{pipeline="away"}', values: 0x20 }
      - { series: 'framelathe_pipeline_state{pipeline="away",state="done"}', values: 0x20 }
      - { series: 'framelathe_pipeline_state{pipeline="away",state="offline"}', values: 1x20 }
      - { series: 'framelathe_pipeline_healthy{pipeline="away"}', values: 0x20 }
      - { series: 'framelathe_output_up{pipeline="away",output="1"}', values: 0x20 }
      - { series: 'framelathe_pipeline_up{pipeline="file"}', values: 1x2 0x17 }
      - { series: 'framelathe_pipeline_state{pipeline="file",state="done"}', values: 0x2 1x17 }
      - { series: 'framelathe_pipeline_up{pipeline="reboots"}', values: 1x18 0x1 }
      - { series: 'framelathe_pipeline_up{pipeline="covered"}', values: 1x20 }
      - { series: 'framelathe_pipeline_healthy{pipeline="covered"}', values: 1x5 0x14 }
      - { series: 'framelathe_pipeline_up{pipeline="door"}', values: 1x20 }
      - { series: 'framelathe_pipeline_healthy{pipeline="door"}', values: 1x20 }
      - { series: 'framelathe_output_up{pipeline="door",output="1"}', values: 1x20 }
      - { series: 'framelathe_output_up{pipeline="door",output="2"}', values: 1x5 0x14 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { value: 1, labels: '{alertname="FramelatheCameraDown",pipeline="away"}' }
          - { value: 1, labels: '{alertname="FramelatheCameraUnhealthy",pipeline="covered"}' }
          - { value: 1, labels: '{alertname="FramelatheOutputDown",pipeline="door",output="2"}' }

  - name: drops
    interval: 1m
    input_series:
      - { series: 'up{job="framelathe"}', values: 1x20 }
      - { series: 'framelathe_frames_in_total{pipeline="slow"}', values: 0+1500x20 }
      - { series: 'framelathe_frames_dropped_total{pipeline="slow"}', values: 0+150x20 }
      - { series: 'framelathe_frames_in_total{pipeline="idle"}', values: 0x20 }
      - { series: 'framelathe_frames_dropped_total{pipeline="idle"}', values: 0x20 }
      - { series: 'framelathe_frames_in_total{pipeline="door"}', values: 0+1500x20 }
      - { series: 'framelathe_frames_dropped_total{pipeline="door"}', values: 0+15x20 }
      - { series: 'framelathe_output_up{pipeline="door",output="1"}', values: 1x20 }
      - { series: 'framelathe_output_frames_dropped_total{pipeline="door",output="1"}', values: 0x16 1000x3 }
      - { series: 'framelathe_output_up{pipeline="door",output="2"}', values: 1x20 }
      - { series: 'framelathe_output_frames_dropped_total{pipeline="door",output="2"}', values: 0+300x20 }
      - { series: 'framelathe_output_up{pipeline="door",output="3"}', values: 0x20 }
      - { series: 'framelathe_output_frames_dropped_total{pipeline="door",output="3"}', values: 0+1500x20 }
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - { value: 1, labels: '{alertname="FramelatheDropsFrames",pipeline="slow"}' }
          - { value: 1, labels: '{alertname="FramelatheOutputDropsFrames",pipeline="door",output="2"}' }
