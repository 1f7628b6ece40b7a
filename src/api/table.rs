//! The OpenCL API, written once: every dispatch slot, in table order.

/// Expands a template with every row of the table. As with a closure, the user names the parts:
///
/// ```text
/// opencl_functions! { |$name, $version, $argument, $type, $returned, $kind, $key, $status|
///     $(fn $name($($argument: $type),*) -> $returned;)*
/// }
/// ```
///
/// `$argument`, `$type` and `$key` repeat within a row, and `$status` is optional.
#[macro_export]
macro_rules! opencl_functions {
    // A macro can write a `$` only by borrowing one, here as `$d`, from its user.
    (|$d:tt $name:ident, $_1:tt $version:ident, $_2:tt $argument:ident, $_3:tt $type:ident,
        $_4:tt $returned:ident, $_5:tt $kind:ident, $_6:tt $key:ident, $_7:tt $status:ident|
        $($template:tt)*) => {
        macro_rules! template {
            ($d($d $name:ident $d $version:tt ($d($d $argument:ident: $d $type:ty),*)
                -> $d $returned:ty, on $d $kind:ident($d($d $key:ident),*)
                $d(, fails $d $status:ident)?;)*) => { $($template)* };
        }
        $crate::opencl_rows!(template);
    };
}

/// The table itself. A row reads:
///
/// ```text
/// name "symbol version" (arguments) -> result, on Kind(key), fails errcode_ret;
/// ```
///
/// - An empty version marks a Direct3D slot, which is not exported.
/// - The key is the handle that picks the driver: one argument, or the first item of a counted
///   list. `Loader()` marks the functions that the loader answers itself.
/// - `fails` names the last argument, which takes the status where the result isn't the status.
#[macro_export]
macro_rules! opencl_rows {
    ($consumer:ident) => { $consumer! {
        // OpenCL 1.0
        clGetPlatformIDs "1.0" (num_entries: cl_uint, platforms: *mut cl_platform_id,
            num_platforms: *mut cl_uint) -> cl_int, on Loader();
        clGetPlatformInfo "1.0" (platform: cl_platform_id, param_name: cl_platform_info,
            param_value_size: size_t, param_value: *mut c_void, param_value_size_ret: *mut size_t)
            -> cl_int, on Platform(platform);
        clGetDeviceIDs "1.0" (platform: cl_platform_id, device_type: cl_device_type,
            num_entries: cl_uint, devices: *mut cl_device_id, num_devices: *mut cl_uint)
            -> cl_int, on Platform(platform);
        clGetDeviceInfo "1.0" (device: cl_device_id, param_name: cl_device_info,
            param_value_size: size_t, param_value: *mut c_void, param_value_size_ret: *mut size_t)
            -> cl_int, on Device(device);
        clCreateContext "1.0" (properties: *const cl_context_properties, num_devices: cl_uint,
            devices: *const cl_device_id, pfn_notify: error_callback, user_data: *mut c_void,
            errcode_ret: *mut cl_int)
            -> cl_context, on Device(num_devices, devices), fails errcode_ret;
        clCreateContextFromType "1.0" (properties: *const cl_context_properties,
            device_type: cl_device_type, pfn_notify: error_callback, user_data: *mut c_void,
            errcode_ret: *mut cl_int) -> cl_context, on Loader(), fails errcode_ret;
        clRetainContext "1.0" (context: cl_context) -> cl_int, on Context(context);
        clReleaseContext "1.0" (context: cl_context) -> cl_int, on Context(context);
        clGetContextInfo "1.0" (context: cl_context, param_name: cl_context_info,
            param_value_size: size_t, param_value: *mut c_void, param_value_size_ret: *mut size_t)
            -> cl_int, on Context(context);
        clCreateCommandQueue "1.0" (context: cl_context, device: cl_device_id,
            properties: cl_command_queue_properties, errcode_ret: *mut cl_int)
            -> cl_command_queue, on Context(context), fails errcode_ret;
        clRetainCommandQueue "1.0" (command_queue: cl_command_queue)
            -> cl_int, on Queue(command_queue);
        clReleaseCommandQueue "1.0" (command_queue: cl_command_queue)
            -> cl_int, on Queue(command_queue);
        clGetCommandQueueInfo "1.0" (command_queue: cl_command_queue,
            param_name: cl_command_queue_info, param_value_size: size_t, param_value: *mut c_void,
            param_value_size_ret: *mut size_t) -> cl_int, on Queue(command_queue);
        clSetCommandQueueProperty "1.0" (command_queue: cl_command_queue,
            properties: cl_command_queue_properties, enable: cl_bool,
            old_properties: *mut cl_command_queue_properties) -> cl_int, on Queue(command_queue);
        clCreateBuffer "1.0" (context: cl_context, flags: cl_mem_flags, size: size_t,
            host_ptr: *mut c_void, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clCreateImage2D "1.0" (context: cl_context, flags: cl_mem_flags,
            image_format: *const cl_image_format, image_width: size_t, image_height: size_t,
            image_row_pitch: size_t, host_ptr: *mut c_void, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clCreateImage3D "1.0" (context: cl_context, flags: cl_mem_flags,
            image_format: *const cl_image_format, image_width: size_t, image_height: size_t,
            image_depth: size_t, image_row_pitch: size_t, image_slice_pitch: size_t,
            host_ptr: *mut c_void, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clRetainMemObject "1.0" (memobj: cl_mem) -> cl_int, on Mem(memobj);
        clReleaseMemObject "1.0" (memobj: cl_mem) -> cl_int, on Mem(memobj);
        clGetSupportedImageFormats "1.0" (context: cl_context, flags: cl_mem_flags,
            image_type: cl_mem_object_type, num_entries: cl_uint,
            image_formats: *mut cl_image_format, num_image_formats: *mut cl_uint)
            -> cl_int, on Context(context);
        clGetMemObjectInfo "1.0" (memobj: cl_mem, param_name: cl_mem_info, param_value_size: size_t,
            param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int, on Mem(memobj);
        clGetImageInfo "1.0" (image: cl_mem, param_name: cl_image_info, param_value_size: size_t,
            param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int, on Mem(image);
        clCreateSampler "1.0" (context: cl_context, normalized_coords: cl_bool,
            addressing_mode: cl_addressing_mode, filter_mode: cl_filter_mode,
            errcode_ret: *mut cl_int) -> cl_sampler, on Context(context), fails errcode_ret;
        clRetainSampler "1.0" (sampler: cl_sampler) -> cl_int, on Sampler(sampler);
        clReleaseSampler "1.0" (sampler: cl_sampler) -> cl_int, on Sampler(sampler);
        clGetSamplerInfo "1.0" (sampler: cl_sampler, param_name: cl_sampler_info,
            param_value_size: size_t, param_value: *mut c_void, param_value_size_ret: *mut size_t)
            -> cl_int, on Sampler(sampler);
        clCreateProgramWithSource "1.0" (context: cl_context, count: cl_uint,
            strings: *mut *const c_char, lengths: *const size_t, errcode_ret: *mut cl_int)
            -> cl_program, on Context(context), fails errcode_ret;
        clCreateProgramWithBinary "1.0" (context: cl_context, num_devices: cl_uint,
            device_list: *const cl_device_id, lengths: *const size_t, binaries: *mut *const c_uchar,
            binary_status: *mut cl_int, errcode_ret: *mut cl_int)
            -> cl_program, on Context(context), fails errcode_ret;
        clRetainProgram "1.0" (program: cl_program) -> cl_int, on Program(program);
        clReleaseProgram "1.0" (program: cl_program) -> cl_int, on Program(program);
        clBuildProgram "1.0" (program: cl_program, num_devices: cl_uint,
            device_list: *const cl_device_id, options: *const c_char, pfn_notify: program_callback,
            user_data: *mut c_void) -> cl_int, on Program(program);
        clUnloadCompiler "1.0" () -> cl_int, on Loader();
        clGetProgramInfo "1.0" (program: cl_program, param_name: cl_program_info,
            param_value_size: size_t, param_value: *mut c_void, param_value_size_ret: *mut size_t)
            -> cl_int, on Program(program);
        clGetProgramBuildInfo "1.0" (program: cl_program, device: cl_device_id,
            param_name: cl_program_build_info, param_value_size: size_t, param_value: *mut c_void,
            param_value_size_ret: *mut size_t) -> cl_int, on Program(program);
        clCreateKernel "1.0" (program: cl_program, kernel_name: *const c_char,
            errcode_ret: *mut cl_int) -> cl_kernel, on Program(program), fails errcode_ret;
        clCreateKernelsInProgram "1.0" (program: cl_program, num_kernels: cl_uint,
            kernels: *mut cl_kernel, num_kernels_ret: *mut cl_uint) -> cl_int, on Program(program);
        clRetainKernel "1.0" (kernel: cl_kernel) -> cl_int, on Kernel(kernel);
        clReleaseKernel "1.0" (kernel: cl_kernel) -> cl_int, on Kernel(kernel);
        clSetKernelArg "1.0" (kernel: cl_kernel, arg_index: cl_uint, arg_size: size_t,
            arg_value: *const c_void) -> cl_int, on Kernel(kernel);
        clGetKernelInfo "1.0" (kernel: cl_kernel, param_name: cl_kernel_info,
            param_value_size: size_t, param_value: *mut c_void, param_value_size_ret: *mut size_t)
            -> cl_int, on Kernel(kernel);
        clGetKernelWorkGroupInfo "1.0" (kernel: cl_kernel, device: cl_device_id,
            param_name: cl_kernel_work_group_info, param_value_size: size_t,
            param_value: *mut c_void, param_value_size_ret: *mut size_t)
            -> cl_int, on Kernel(kernel);
        clWaitForEvents "1.0" (num_events: cl_uint, event_list: *const cl_event)
            -> cl_int, on Event(num_events, event_list);
        clGetEventInfo "1.0" (event: cl_event, param_name: cl_event_info, param_value_size: size_t,
            param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int, on Event(event);
        clRetainEvent "1.0" (event: cl_event) -> cl_int, on Event(event);
        clReleaseEvent "1.0" (event: cl_event) -> cl_int, on Event(event);
        clGetEventProfilingInfo "1.0" (event: cl_event, param_name: cl_profiling_info,
            param_value_size: size_t, param_value: *mut c_void, param_value_size_ret: *mut size_t)
            -> cl_int, on Event(event);
        clFlush "1.0" (command_queue: cl_command_queue) -> cl_int, on Queue(command_queue);
        clFinish "1.0" (command_queue: cl_command_queue) -> cl_int, on Queue(command_queue);
        clEnqueueReadBuffer "1.0" (command_queue: cl_command_queue, buffer: cl_mem,
            blocking_read: cl_bool, offset: size_t, size: size_t, ptr: *mut c_void,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueWriteBuffer "1.0" (command_queue: cl_command_queue, buffer: cl_mem,
            blocking_write: cl_bool, offset: size_t, size: size_t, ptr: *const c_void,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueCopyBuffer "1.0" (command_queue: cl_command_queue, src_buffer: cl_mem,
            dst_buffer: cl_mem, src_offset: size_t, dst_offset: size_t, size: size_t,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueReadImage "1.0" (command_queue: cl_command_queue, image: cl_mem,
            blocking_read: cl_bool, origin: *const size_t, region: *const size_t, row_pitch: size_t,
            slice_pitch: size_t, ptr: *mut c_void, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueWriteImage "1.0" (command_queue: cl_command_queue, image: cl_mem,
            blocking_write: cl_bool, origin: *const size_t, region: *const size_t,
            input_row_pitch: size_t, input_slice_pitch: size_t, ptr: *const c_void,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueCopyImage "1.0" (command_queue: cl_command_queue, src_image: cl_mem,
            dst_image: cl_mem, src_origin: *const size_t, dst_origin: *const size_t,
            region: *const size_t, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueCopyImageToBuffer "1.0" (command_queue: cl_command_queue, src_image: cl_mem,
            dst_buffer: cl_mem, src_origin: *const size_t, region: *const size_t,
            dst_offset: size_t, num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueCopyBufferToImage "1.0" (command_queue: cl_command_queue, src_buffer: cl_mem,
            dst_image: cl_mem, src_offset: size_t, dst_origin: *const size_t, region: *const size_t,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueMapBuffer "1.0" (command_queue: cl_command_queue, buffer: cl_mem,
            blocking_map: cl_bool, map_flags: cl_map_flags, offset: size_t, size: size_t,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event, errcode_ret: *mut cl_int)
            -> *mut c_void, on Queue(command_queue), fails errcode_ret;
        clEnqueueMapImage "1.0" (command_queue: cl_command_queue, image: cl_mem,
            blocking_map: cl_bool, map_flags: cl_map_flags, origin: *const size_t,
            region: *const size_t, image_row_pitch: *mut size_t, image_slice_pitch: *mut size_t,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event, errcode_ret: *mut cl_int)
            -> *mut c_void, on Queue(command_queue), fails errcode_ret;
        clEnqueueUnmapMemObject "1.0" (command_queue: cl_command_queue, memobj: cl_mem,
            mapped_ptr: *mut c_void, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueNDRangeKernel "1.0" (command_queue: cl_command_queue, kernel: cl_kernel,
            work_dim: cl_uint, global_work_offset: *const size_t, global_work_size: *const size_t,
            local_work_size: *const size_t, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueTask "1.0" (command_queue: cl_command_queue, kernel: cl_kernel,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueNativeKernel "1.0" (command_queue: cl_command_queue, user_func: native_kernel,
            args: *mut c_void, cb_args: size_t, num_mem_objects: cl_uint, mem_list: *const cl_mem,
            args_mem_loc: *mut *const c_void, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueMarker "1.0" (command_queue: cl_command_queue, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueWaitForEvents "1.0" (command_queue: cl_command_queue, num_events: cl_uint,
            event_list: *const cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueBarrier "1.0" (command_queue: cl_command_queue) -> cl_int, on Queue(command_queue);
        clGetExtensionFunctionAddress "1.0" (func_name: *const c_char) -> *mut c_void, on Loader();

        // cl_khr_gl_sharing
        clCreateFromGLBuffer "1.0" (context: cl_context, flags: cl_mem_flags, bufobj: cl_GLuint,
            errcode_ret: *mut cl_int) -> cl_mem, on Context(context), fails errcode_ret;
        clCreateFromGLTexture2D "1.0" (context: cl_context, flags: cl_mem_flags, target: cl_GLenum,
            miplevel: cl_GLint, texture: cl_GLuint, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clCreateFromGLTexture3D "1.0" (context: cl_context, flags: cl_mem_flags, target: cl_GLenum,
            miplevel: cl_GLint, texture: cl_GLuint, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clCreateFromGLRenderbuffer "1.0" (context: cl_context, flags: cl_mem_flags,
            renderbuffer: cl_GLuint, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clGetGLObjectInfo "1.0" (memobj: cl_mem, gl_object_type: *mut cl_gl_object_type,
            gl_object_name: *mut cl_GLuint) -> cl_int, on Mem(memobj);
        clGetGLTextureInfo "1.0" (memobj: cl_mem, param_name: cl_gl_texture_info,
            param_value_size: size_t, param_value: *mut c_void, param_value_size_ret: *mut size_t)
            -> cl_int, on Mem(memobj);
        clEnqueueAcquireGLObjects "1.0" (command_queue: cl_command_queue, num_objects: cl_uint,
            mem_objects: *const cl_mem, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueReleaseGLObjects "1.0" (command_queue: cl_command_queue, num_objects: cl_uint,
            mem_objects: *const cl_mem, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clGetGLContextInfoKHR "1.0" (properties: *const cl_context_properties,
            param_name: cl_gl_context_info, param_value_size: size_t, param_value: *mut c_void,
            param_value_size_ret: *mut size_t) -> cl_int, on Loader();

        // cl_khr_d3d10_sharing
        clGetDeviceIDsFromD3D10KHR "" (platform: cl_platform_id, d3d_device_source: cl_uint,
            d3d_object: *mut c_void, d3d_device_set: cl_uint, num_entries: cl_uint,
            devices: *mut cl_device_id, num_devices: *mut cl_uint) -> cl_int, on Platform(platform);
        clCreateFromD3D10BufferKHR "" (context: cl_context, flags: cl_mem_flags,
            resource: *mut c_void, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clCreateFromD3D10Texture2DKHR "" (context: cl_context, flags: cl_mem_flags,
            resource: *mut c_void, subresource: cl_uint, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clCreateFromD3D10Texture3DKHR "" (context: cl_context, flags: cl_mem_flags,
            resource: *mut c_void, subresource: cl_uint, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clEnqueueAcquireD3D10ObjectsKHR "" (command_queue: cl_command_queue, num_objects: cl_uint,
            mem_objects: *const cl_mem, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueReleaseD3D10ObjectsKHR "" (command_queue: cl_command_queue, num_objects: cl_uint,
            mem_objects: *const cl_mem, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);

        // OpenCL 1.1
        clSetEventCallback "1.1" (event: cl_event, command_exec_callback_type: cl_int,
            pfn_notify: event_callback, user_data: *mut c_void) -> cl_int, on Event(event);
        clCreateSubBuffer "1.1" (buffer: cl_mem, flags: cl_mem_flags,
            buffer_create_type: cl_buffer_create_type, buffer_create_info: *const c_void,
            errcode_ret: *mut cl_int) -> cl_mem, on Mem(buffer), fails errcode_ret;
        clSetMemObjectDestructorCallback "1.1" (memobj: cl_mem, pfn_notify: mem_callback,
            user_data: *mut c_void) -> cl_int, on Mem(memobj);
        clCreateUserEvent "1.1" (context: cl_context, errcode_ret: *mut cl_int)
            -> cl_event, on Context(context), fails errcode_ret;
        clSetUserEventStatus "1.1" (event: cl_event, execution_status: cl_int)
            -> cl_int, on Event(event);
        clEnqueueReadBufferRect "1.1" (command_queue: cl_command_queue, buffer: cl_mem,
            blocking_read: cl_bool, buffer_origin: *const size_t, host_origin: *const size_t,
            region: *const size_t, buffer_row_pitch: size_t, buffer_slice_pitch: size_t,
            host_row_pitch: size_t, host_slice_pitch: size_t, ptr: *mut c_void,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueWriteBufferRect "1.1" (command_queue: cl_command_queue, buffer: cl_mem,
            blocking_write: cl_bool, buffer_origin: *const size_t, host_origin: *const size_t,
            region: *const size_t, buffer_row_pitch: size_t, buffer_slice_pitch: size_t,
            host_row_pitch: size_t, host_slice_pitch: size_t, ptr: *const c_void,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueCopyBufferRect "1.1" (command_queue: cl_command_queue, src_buffer: cl_mem,
            dst_buffer: cl_mem, src_origin: *const size_t, dst_origin: *const size_t,
            region: *const size_t, src_row_pitch: size_t, src_slice_pitch: size_t,
            dst_row_pitch: size_t, dst_slice_pitch: size_t, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);

        // cl_ext_device_fission, cl_khr_gl_event
        clCreateSubDevicesEXT "1.1" (in_device: cl_device_id,
            properties: *const cl_device_partition_property_ext, num_entries: cl_uint,
            out_devices: *mut cl_device_id, num_devices: *mut cl_uint)
            -> cl_int, on Device(in_device);
        clRetainDeviceEXT "1.1" (device: cl_device_id) -> cl_int, on Device(device);
        clReleaseDeviceEXT "1.1" (device: cl_device_id) -> cl_int, on Device(device);
        clCreateEventFromGLsyncKHR "1.1" (context: cl_context, sync: cl_GLsync,
            errcode_ret: *mut cl_int) -> cl_event, on Context(context), fails errcode_ret;

        // OpenCL 1.2
        clCreateSubDevices "1.2" (in_device: cl_device_id,
            properties: *const cl_device_partition_property, num_devices: cl_uint,
            out_devices: *mut cl_device_id, num_devices_ret: *mut cl_uint)
            -> cl_int, on Device(in_device);
        clRetainDevice "1.2" (device: cl_device_id) -> cl_int, on Device(device);
        clReleaseDevice "1.2" (device: cl_device_id) -> cl_int, on Device(device);
        clCreateImage "1.2" (context: cl_context, flags: cl_mem_flags,
            image_format: *const cl_image_format, image_desc: *const cl_image_desc,
            host_ptr: *mut c_void, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clCreateProgramWithBuiltInKernels "1.2" (context: cl_context, num_devices: cl_uint,
            device_list: *const cl_device_id, kernel_names: *const c_char, errcode_ret: *mut cl_int)
            -> cl_program, on Context(context), fails errcode_ret;
        clCompileProgram "1.2" (program: cl_program, num_devices: cl_uint,
            device_list: *const cl_device_id, options: *const c_char, num_input_headers: cl_uint,
            input_headers: *const cl_program, header_include_names: *mut *const c_char,
            pfn_notify: program_callback, user_data: *mut c_void) -> cl_int, on Program(program);
        clLinkProgram "1.2" (context: cl_context, num_devices: cl_uint,
            device_list: *const cl_device_id, options: *const c_char, num_input_programs: cl_uint,
            input_programs: *const cl_program, pfn_notify: program_callback, user_data: *mut c_void,
            errcode_ret: *mut cl_int) -> cl_program, on Context(context), fails errcode_ret;
        clUnloadPlatformCompiler "1.2" (platform: cl_platform_id) -> cl_int, on Platform(platform);
        clGetKernelArgInfo "1.2" (kernel: cl_kernel, arg_index: cl_uint,
            param_name: cl_kernel_arg_info, param_value_size: size_t, param_value: *mut c_void,
            param_value_size_ret: *mut size_t) -> cl_int, on Kernel(kernel);
        clEnqueueFillBuffer "1.2" (command_queue: cl_command_queue, buffer: cl_mem,
            pattern: *const c_void, pattern_size: size_t, offset: size_t, size: size_t,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueFillImage "1.2" (command_queue: cl_command_queue, image: cl_mem,
            fill_color: *const c_void, origin: *const size_t, region: *const size_t,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueMigrateMemObjects "1.2" (command_queue: cl_command_queue, num_mem_objects: cl_uint,
            mem_objects: *const cl_mem, flags: cl_mem_migration_flags,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueMarkerWithWaitList "1.2" (command_queue: cl_command_queue,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueBarrierWithWaitList "1.2" (command_queue: cl_command_queue,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clGetExtensionFunctionAddressForPlatform "1.2" (platform: cl_platform_id,
            func_name: *const c_char) -> *mut c_void, on Loader();
        clCreateFromGLTexture "1.2" (context: cl_context, flags: cl_mem_flags, target: cl_GLenum,
            miplevel: cl_GLint, texture: cl_GLuint, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;

        // cl_khr_d3d11_sharing, cl_khr_dx9_media_sharing
        clGetDeviceIDsFromD3D11KHR "" (platform: cl_platform_id, d3d_device_source: cl_uint,
            d3d_object: *mut c_void, d3d_device_set: cl_uint, num_entries: cl_uint,
            devices: *mut cl_device_id, num_devices: *mut cl_uint) -> cl_int, on Platform(platform);
        clCreateFromD3D11BufferKHR "" (context: cl_context, flags: cl_mem_flags,
            resource: *mut c_void, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clCreateFromD3D11Texture2DKHR "" (context: cl_context, flags: cl_mem_flags,
            resource: *mut c_void, subresource: cl_uint, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clCreateFromD3D11Texture3DKHR "" (context: cl_context, flags: cl_mem_flags,
            resource: *mut c_void, subresource: cl_uint, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clCreateFromDX9MediaSurfaceKHR "" (context: cl_context, flags: cl_mem_flags,
            adapter_type: cl_uint, surface_info: *mut c_void, plane: cl_uint,
            errcode_ret: *mut cl_int) -> cl_mem, on Context(context), fails errcode_ret;
        clEnqueueAcquireD3D11ObjectsKHR "" (command_queue: cl_command_queue, num_objects: cl_uint,
            mem_objects: *const cl_mem, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueReleaseD3D11ObjectsKHR "" (command_queue: cl_command_queue, num_objects: cl_uint,
            mem_objects: *const cl_mem, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clGetDeviceIDsFromDX9MediaAdapterKHR "" (platform: cl_platform_id,
            num_media_adapters: cl_uint, media_adapter_type: *mut cl_uint,
            media_adapters: *mut c_void, media_adapter_set: cl_uint, num_entries: cl_uint,
            devices: *mut cl_device_id, num_devices: *mut cl_uint) -> cl_int, on Platform(platform);
        clEnqueueAcquireDX9MediaSurfacesKHR "" (command_queue: cl_command_queue,
            num_objects: cl_uint, mem_objects: *const cl_mem, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueReleaseDX9MediaSurfacesKHR "" (command_queue: cl_command_queue,
            num_objects: cl_uint, mem_objects: *const cl_mem, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);

        // cl_khr_egl_image, cl_khr_egl_event
        clCreateFromEGLImageKHR "1.0" (context: cl_context, egldisplay: CLeglDisplayKHR,
            eglimage: CLeglImageKHR, flags: cl_mem_flags,
            properties: *const cl_egl_image_properties_khr, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clEnqueueAcquireEGLObjectsKHR "1.0" (command_queue: cl_command_queue, num_objects: cl_uint,
            mem_objects: *const cl_mem, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueReleaseEGLObjectsKHR "1.0" (command_queue: cl_command_queue, num_objects: cl_uint,
            mem_objects: *const cl_mem, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clCreateEventFromEGLSyncKHR "1.0" (context: cl_context, sync: CLeglSyncKHR,
            display: CLeglDisplayKHR, errcode_ret: *mut cl_int)
            -> cl_event, on Context(context), fails errcode_ret;

        // OpenCL 2.0
        clCreateCommandQueueWithProperties "2.0" (context: cl_context, device: cl_device_id,
            properties: *const cl_queue_properties, errcode_ret: *mut cl_int)
            -> cl_command_queue, on Context(context), fails errcode_ret;
        clCreatePipe "2.0" (context: cl_context, flags: cl_mem_flags, pipe_packet_size: cl_uint,
            pipe_max_packets: cl_uint, properties: *const cl_pipe_properties,
            errcode_ret: *mut cl_int) -> cl_mem, on Context(context), fails errcode_ret;
        clGetPipeInfo "2.0" (pipe: cl_mem, param_name: cl_pipe_info, param_value_size: size_t,
            param_value: *mut c_void, param_value_size_ret: *mut size_t) -> cl_int, on Mem(pipe);
        clSVMAlloc "2.0" (context: cl_context, flags: cl_svm_mem_flags, size: size_t,
            alignment: cl_uint) -> *mut c_void, on Context(context);
        clSVMFree "2.0" (context: cl_context, svm_pointer: *mut c_void) -> (), on Context(context);
        clEnqueueSVMFree "2.0" (command_queue: cl_command_queue, num_svm_pointers: cl_uint,
            svm_pointers: *mut *mut c_void, pfn_free_func: svm_free_callback,
            user_data: *mut c_void, num_events_in_wait_list: cl_uint,
            event_wait_list: *const cl_event, event: *mut cl_event)
            -> cl_int, on Queue(command_queue);
        clEnqueueSVMMemcpy "2.0" (command_queue: cl_command_queue, blocking_copy: cl_bool,
            dst_ptr: *mut c_void, src_ptr: *const c_void, size: size_t,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueSVMMemFill "2.0" (command_queue: cl_command_queue, svm_ptr: *mut c_void,
            pattern: *const c_void, pattern_size: size_t, size: size_t,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueSVMMap "2.0" (command_queue: cl_command_queue, blocking_map: cl_bool,
            flags: cl_map_flags, svm_ptr: *mut c_void, size: size_t,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clEnqueueSVMUnmap "2.0" (command_queue: cl_command_queue, svm_ptr: *mut c_void,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clCreateSamplerWithProperties "2.0" (context: cl_context,
            sampler_properties: *const cl_sampler_properties, errcode_ret: *mut cl_int)
            -> cl_sampler, on Context(context), fails errcode_ret;
        clSetKernelArgSVMPointer "2.0" (kernel: cl_kernel, arg_index: cl_uint,
            arg_value: *const c_void) -> cl_int, on Kernel(kernel);
        clSetKernelExecInfo "2.0" (kernel: cl_kernel, param_name: cl_kernel_exec_info,
            param_value_size: size_t, param_value: *const c_void) -> cl_int, on Kernel(kernel);

        // cl_khr_subgroups
        clGetKernelSubGroupInfoKHR "2.0" (in_kernel: cl_kernel, in_device: cl_device_id,
            param_name: cl_kernel_sub_group_info, input_value_size: size_t,
            input_value: *const c_void, param_value_size: size_t, param_value: *mut c_void,
            param_value_size_ret: *mut size_t) -> cl_int, on Kernel(in_kernel);

        // OpenCL 2.1
        clCloneKernel "2.1" (source_kernel: cl_kernel, errcode_ret: *mut cl_int)
            -> cl_kernel, on Kernel(source_kernel), fails errcode_ret;
        clCreateProgramWithIL "2.1" (context: cl_context, il: *const c_void, length: size_t,
            errcode_ret: *mut cl_int) -> cl_program, on Context(context), fails errcode_ret;
        clEnqueueSVMMigrateMem "2.1" (command_queue: cl_command_queue, num_svm_pointers: cl_uint,
            svm_pointers: *mut *const c_void, sizes: *const size_t, flags: cl_mem_migration_flags,
            num_events_in_wait_list: cl_uint, event_wait_list: *const cl_event,
            event: *mut cl_event) -> cl_int, on Queue(command_queue);
        clGetDeviceAndHostTimer "2.1" (device: cl_device_id, device_timestamp: *mut cl_ulong,
            host_timestamp: *mut cl_ulong) -> cl_int, on Device(device);
        clGetHostTimer "2.1" (device: cl_device_id, host_timestamp: *mut cl_ulong)
            -> cl_int, on Device(device);
        clGetKernelSubGroupInfo "2.1" (kernel: cl_kernel, device: cl_device_id,
            param_name: cl_kernel_sub_group_info, input_value_size: size_t,
            input_value: *const c_void, param_value_size: size_t, param_value: *mut c_void,
            param_value_size_ret: *mut size_t) -> cl_int, on Kernel(kernel);
        clSetDefaultDeviceCommandQueue "2.1" (context: cl_context, device: cl_device_id,
            command_queue: cl_command_queue) -> cl_int, on Context(context);

        // OpenCL 2.2
        clSetProgramReleaseCallback "2.2" (program: cl_program, pfn_notify: program_callback,
            user_data: *mut c_void) -> cl_int, on Program(program);
        clSetProgramSpecializationConstant "2.2" (program: cl_program, spec_id: cl_uint,
            spec_size: size_t, spec_value: *const c_void) -> cl_int, on Program(program);

        // OpenCL 3.0
        clCreateBufferWithProperties "3.0" (context: cl_context,
            properties: *const cl_mem_properties, flags: cl_mem_flags, size: size_t,
            host_ptr: *mut c_void, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clCreateImageWithProperties "3.0" (context: cl_context,
            properties: *const cl_mem_properties, flags: cl_mem_flags,
            image_format: *const cl_image_format, image_desc: *const cl_image_desc,
            host_ptr: *mut c_void, errcode_ret: *mut cl_int)
            -> cl_mem, on Context(context), fails errcode_ret;
        clSetContextDestructorCallback "3.0" (context: cl_context, pfn_notify: context_callback,
            user_data: *mut c_void) -> cl_int, on Context(context);

        // OpenCL 3.1
        clGetKernelSuggestedLocalWorkSize "3.1" (command_queue: cl_command_queue, kernel: cl_kernel,
            work_dim: cl_uint, global_work_offset: *const size_t, global_work_size: *const size_t,
            suggested_local_work_size: *mut size_t) -> cl_int, on Queue(command_queue);
    } };
}
