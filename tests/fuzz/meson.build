# tools/fuzz builds these with clang. This entry only tells clang-tidy how they compile.
static_library('fuzz',
  'caption.c', 'chain.c', 'config.c', 'cube.c', 'fuzz.c', 'main.c', 'media.c', 'names.c', 'option.c', 'polygon.c',
  'scratch.c', 'url.c', 'zone.c',
  dependencies: daemon,
  build_by_default: false,
)
