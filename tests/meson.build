cmocka = dependency('cmocka', required: get_option('tests'), include_type: 'system')
if not cmocka.found()
  subdir_done()
endif

support = declare_dependency(
  link_with: static_library('support',
    'support/feed.c',
    'support/pictures.c',
    'support/support.c',
    dependencies: [daemon, cmocka],
  ),
  dependencies: [daemon, cmocka],
)

definitions = files(
  'kernels/definitions/bilateral.c',
  'kernels/definitions/box.c',
  'kernels/definitions/clahe.c',
  'kernels/definitions/color.c',
  'kernels/definitions/colours.c',
  'kernels/definitions/crop.c',
  'kernels/definitions/definitions.c',
  'kernels/definitions/deinterlace.c',
  'kernels/definitions/denoise.c',
  'kernels/definitions/dewarp.c',
  'kernels/definitions/edges.c',
  'kernels/definitions/gaussian.c',
  'kernels/definitions/gray.c',
  'kernels/definitions/health.c',
  'kernels/definitions/list.c',
  'kernels/definitions/lut3d.c',
  'kernels/definitions/mask.c',
  'kernels/definitions/median.c',
  'kernels/definitions/motion.c',
  'kernels/definitions/overlay.c',
  'kernels/definitions/pad.c',
  'kernels/definitions/rotate.c',
  'kernels/definitions/scale.c',
  'kernels/definitions/sharpen.c',
  'kernels/definitions/skin.c',
  'kernels/definitions/text.c',
  'kernels/definitions/tonemap.c',
  'kernels/definitions/tv.c',
  'kernels/definitions/wave.c',
  'kernels/definitions/weighted.c',
)

# Each program: its sources, and the back ends that it runs on.
programs = {
  'alpha': [['kernels/test_alpha.c'], ['cpu', 'cuda']],
  'backend': [['kernels/test_backend.c'], ['cpu', 'cuda']],
  'captions': [['kernels/test_captions.c'], ['cpu']],
  'compare': [['kernels/test_compare.c'], ['cpu', 'cuda']],
  'convert': [['kernels/test_convert.c'], ['cpu', 'cuda']],
  'filters': [['kernels/test_filters.c', definitions], ['cpu', 'cuda']],
  'loading': [['kernels/test_loading.c'], ['cpu', 'cuda']],
  'plan': [['kernels/test_plan.c'], ['cpu', 'cuda']],
  'repack': [['kernels/test_repack.c'], ['cpu', 'cuda']],
  'text': [['kernels/test_text.c'], ['cpu']],
  'turning': [['kernels/test_turning.c'], ['cpu', 'cuda']],
  'sequences': [['kernels/test_sequences.c'], ['cpu', 'cuda']],
  'reloading': [['kernels/test_reloading.c'], ['cpu', 'cuda']],
  'watching': [['kernels/test_watching.c'], ['cpu', 'cuda']],
  'pipeline': [['daemon/test_pipeline.c'], ['cpu', 'cuda']],
  'mqtt_state': [['daemon/test_mqtt_state.c'], ['cpu']],
}
subdir('faults')
if have_cuda
  programs += {'gpu_fault': [['daemon/test_gpu_fault.c', bad_kernels], ['cuda']]}
endif

foreach name, program : programs
  built = executable('test_' + name, program[0], dependencies: support)
  foreach backend : program[1]
    test(name + '-' + backend, built, args: backend, suite: backend, timeout: 600)
  endforeach
endforeach

shared_module('fake_v4l2', 'support/fake_v4l2.c', include_directories: '../kernels', dependencies: cc.find_library('dl'),
              override_options: ['b_sanitize=none'])

subdir('fuzz')
