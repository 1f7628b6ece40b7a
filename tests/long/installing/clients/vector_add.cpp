// Does what examples/vector_add.c does, through Khronos's C++ bindings.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/opencl.hpp>
#include <iostream>
#include <numeric>

static std::string loader_info(cl_uint query) {
    using GetInfo = cl_int (*)(cl_uint, size_t, void *, size_t *);
    char text[128] = "";
    reinterpret_cast<GetInfo>(clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD"))(
        query, sizeof text, text, nullptr);
    return text;
}

int main() {
    std::cout << "loader: " << loader_info(3) << ' ' << loader_info(2) << '\n';
    std::cout << "device: " << cl::Device::getDefault().getInfo<CL_DEVICE_NAME>() << '\n';

    std::vector<cl_int> numbers(1024);
    std::iota(numbers.begin(), numbers.end(), 0);
    cl::Buffer buffer(numbers.begin(), numbers.end(), false);
    cl::Program program("kernel void twice(global int *v) { v[get_global_id(0)] += v[get_global_id(0)]; }", true);
    cl::KernelFunctor<cl::Buffer>(program, "twice")(cl::EnqueueArgs(cl::NDRange(numbers.size())), buffer);
    cl::copy(buffer, numbers.begin(), numbers.end());

    int right = 0, index = 0;
    for (cl_int sum : numbers) right += sum == 2 * index++;
    std::cout << "result: " << right << " of " << numbers.size() << " sums are right\n";
}
