bad_kernels = []
wrapped = '''
  main fl_backend_create pwrite64 fflush fclose renameat2
  malloc calloc reallocarray aligned_alloc posix_memalign strdup strndup asprintf pthread_create
  av_malloc av_mallocz av_calloc av_fast_realloc av_strdup av_strndup av_asprintf
  av_packet_alloc av_packet_clone av_new_packet
  av_frame_alloc av_frame_clone av_frame_new_side_data av_frame_get_buffer av_buffer_create
  av_fifo_alloc2 av_fifo_write av_audio_fifo_alloc av_audio_fifo_write swr_alloc
  av_dict_copy av_dict_set av_dict_set_int av_dict_parse_string
  avcodec_alloc_context3 avcodec_parameters_alloc avcodec_parameters_copy avcodec_parameters_to_context
  avcodec_parameters_from_context avformat_alloc_context avformat_new_stream
'''.split()
if have_cuda
  bad_kernels = custom_target('bad_kernels', input: 'bad_kernels.cu', output: 'bad_kernels.o',
                              depfile: 'bad_kernels.d', command: compile_cuda)
  wrapped += 'fl_stream_note_launch'
endif

executable('faulty-framelathe', 'allocations.c', 'backend_calls.c', 'main.c', 'writes.c', bad_kernels,
  objects: framelathe.extract_all_objects(recursive: false),
  include_directories: '..',
  link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped),
  dependencies: daemon,
)
