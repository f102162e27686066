executable('workloads',
  'workloads/integral.c',
  'workloads/kernel.c',
  'workloads/main.c',
  'workloads/pictures.c',
  'workloads/pinned_source.c',
  'workloads/ring.c',
  dependencies: daemon,
)
