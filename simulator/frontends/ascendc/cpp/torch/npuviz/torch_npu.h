// What bindings use of torch_npu. Every device number names the one chip, and a queued call is made at once.
#pragma once

#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include <functional>
#include <optional>
#include <string>

#include "acl/acl.h"

namespace npuviz {
void* current_stream();
}

namespace c10_npu {

class NPUStream {
public:
    explicit NPUStream(aclrtStream stream) : stream_(stream) {}
    aclrtStream stream(bool /*empties_queue*/ = true) const { return stream_; }
    operator aclrtStream() const { return stream_; }
    c10::Stream unwrap() const { return c10::Stream(c10::Stream::UNSAFE, device(), c10::StreamId(stream_)); }
    operator c10::Stream() const { return unwrap(); }
    c10::DeviceIndex device_index() const { return 0; }
    c10::Device device() const { return {c10::DeviceType::PrivateUse1, 0}; }
    void synchronize() const { aclrtSynchronizeStream(stream_); }

private:
    aclrtStream stream_;
};

inline NPUStream getCurrentNPUStream(c10::DeviceIndex = -1) { return NPUStream(npuviz::current_stream()); }
inline NPUStream getDefaultNPUStream(c10::DeviceIndex = -1) { return NPUStream(nullptr); }
inline aclError GetDevice(int32_t* device) { return aclrtGetDevice(device); }
inline aclError SetDevice(c10::DeviceIndex device) { return aclrtSetDevice(device); }
inline void set_device(c10::DeviceIndex device) { SetDevice(device); }
inline c10::DeviceIndex current_device() { return 0; }
inline c10::DeviceIndex device_count() { return 1; }
inline bool npuSynchronizeDevice(bool /*checks*/ = true) { return aclrtSynchronizeDevice() == ACL_SUCCESS; }

struct NPUGuard {
    NPUGuard() = default;
    template <class Device>
    explicit NPUGuard(const Device&) {}
};
using OptionalNPUGuard = NPUGuard;

}  // namespace c10_npu

namespace at_npu::key {
constexpr c10::DeviceType NativeDeviceType = c10::DeviceType::PrivateUse1;
}

namespace torch_npu::utils {
inline c10::DeviceType get_npu_device_type() { return c10::DeviceType::PrivateUse1; }
inline bool is_npu(const at::Tensor& tensor) { return tensor.defined() && tensor.is_privateuseone(); }
inline bool is_npu(const at::Device& device) { return device.is_privateuseone(); }
inline bool is_npu(const at::TensorOptions& options) { return is_npu(options.device()); }
}  // namespace torch_npu::utils

namespace at_npu::native {

// Only with a handler: the vendor's built-in operators are not here.
class OpCommand {
public:
    OpCommand& Name(const std::string& name) { return name_ = name, *this; }
    OpCommand& SetCustomHandler(std::function<int()> handler) { return handler_ = std::move(handler), *this; }
    void Run() {
        TORCH_CHECK(handler_, "npuviz does not support the built-in operator ", name_);
        RunOpApi(name_, handler_);
    }
    static void RunOpApi(const std::string& name, const std::function<int()>& handler, bool synchronizes = false) {
        const int status = handler();
        TORCH_CHECK(status == 0, name, " failed with status ", status);
        if (synchronizes) c10_npu::getCurrentNPUStream().synchronize();
    }
    static void RunOpApiV2(const std::string& name, const std::function<int()>& handler, bool synchronizes = false) {
        RunOpApi(name, handler, synchronizes);
    }

private:
    std::string name_;
    std::function<int()> handler_;
};

// Formats are kept in Python, which defines these operators (torch_device/operators.py).
inline int64_t get_npu_format(const at::Tensor& tensor) {
    static const auto call = c10::Dispatcher::singleton().findSchemaOrThrow("npuviz::get_npu_format", "");
    return call.typed<int64_t(const at::Tensor&)>().call(tensor);
}

inline at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
    static const auto call = c10::Dispatcher::singleton().findSchemaOrThrow("npuviz::npu_format_cast", "");
    return call.typed<at::Tensor(const at::Tensor&, int64_t)>().call(tensor, format);
}

inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                    bool /*keeps_format*/ = false) {
    const at::Tensor plain = at::empty(sizes, options);
    return format == ACL_FORMAT_FRACTAL_NZ ? npu_format_cast(plain, format) : plain;
}

inline at::Tensor from_blob(void* data, c10::IntArrayRef sizes, const c10::TensorOptions& options = {}) {
    const c10::Device device(c10::DeviceType::PrivateUse1, 0);
    return at::for_blob(data, sizes).options(options.device(device)).target_device(device).make_tensor();
}

struct OpPreparation {
    static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
        return at::empty(sizes, options);
    }
    static at::Tensor apply_tensor_without_format(const at::Tensor& like) {
        return at::empty(like.sizes(), like.options());
    }
};

}  // namespace at_npu::native
