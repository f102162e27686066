executable('workloads',
  'workloads/kernel.c',
  'workloads/main.c',
  'workloads/ring.c',
  dependencies: daemon,
)
