# Alert rules for Prometheus, which must scrape the daemons as the job "framelathe". See docs/integrations.md.
groups:
  - name: framelathe
    rules:
      - alert: FramelatheDown
        expr: up{job="framelathe"} == 0 or absent(up{job="framelathe"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "framelathe {{ $labels.instance }} does not answer"
          description: "See `systemctl status framelathe`, and check the scrape job's address and token."

      # systemd starts it again too quickly for the rule above.
      - alert: FramelatheRestarting
        expr: changes(framelathe_start_time_seconds[15m]) >= 3
        labels: { severity: warning }
        annotations:
          summary: "framelathe {{ $labels.instance }} has started {{ $value }} times in 15 minutes"
          description: "`journalctl -u framelathe -p warning` says why it ends."

      - alert: FramelatheReloadRefused
        expr: framelathe_last_reload_refused == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "framelathe {{ $labels.instance }} has refused its new config, and runs the old one"
          description: "`framelathe check` lists the mistakes. Mend them, and reload."

      # A file that has been converted is no fault.
      - alert: FramelatheCameraDown
        expr: framelathe_pipeline_up == 0 unless ignoring (state) framelathe_pipeline_state{state="done"} == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.pipeline }} gives no pictures"
          description: "`framelathe status` gives the reason."

      - alert: FramelatheCameraUnhealthy
        expr: framelathe_pipeline_healthy == 0 and framelathe_pipeline_up == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.pipeline }} is covered, dark, defocused or frozen"
          description: "Its `health` in /api/status says which. Look at the camera."

      # Outputs stay closed until their camera's first picture, which the rule for cameras covers.
      - alert: FramelatheOutputDown
        expr: framelathe_output_up == 0 and ignoring (output) framelathe_pipeline_up == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Output {{ $labels.output }} of {{ $labels.pipeline }} is neither published nor recorded"
          description: "`framelathe status` gives the reason. Check the server or the disk."

      - alert: FramelatheDropsFrames
        expr: rate(framelathe_frames_dropped_total[5m]) / rate(framelathe_frames_in_total[5m]) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.pipeline }} drops {{ $value | humanizePercentage }} of its frames"
          description: "Its `bottleneck` in /api/status names the stage that needs less work or more hardware."

      - alert: FramelatheOutputDropsFrames
        expr: >-
          rate(framelathe_output_frames_dropped_total[5m])
          / ignoring (output) group_left rate(framelathe_frames_in_total[5m]) > 0.05
          and framelathe_output_up == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Output {{ $labels.output }} of {{ $labels.pipeline }} misses {{ $value | humanizePercentage }} of the frames"
          description: "Its encoder, link or disk is too slow. Lower its size, fps or bitrate."
