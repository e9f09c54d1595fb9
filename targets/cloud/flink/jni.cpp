// The native methods of Shard.java.
#include <dlfcn.h>
#include <jni.h>

#include <memory>

#include "runtime/host/flink/shard.h"

namespace {

using namespace eplc::host;

struct Hosted {
  std::unique_ptr<void, int (*)(void*)> library{nullptr, dlclose};
  std::optional<flink::Shard> shard;
};

flink::Shard& shard_at(jlong handle) { return *reinterpret_cast<Hosted*>(handle)->shard; }  // NOLINT(*-int-to-ptr)

Bytes from_java(JNIEnv* env, jbyteArray array) {
  Bytes bytes(env->GetArrayLength(array));
  env->GetByteArrayRegion(array, 0, static_cast<jsize>(bytes.size()), reinterpret_cast<jbyte*>(bytes.data()));
  return bytes;
}

std::string text_from_java(JNIEnv* env, jbyteArray utf8) {
  return std::string(text_in(bytes_of(from_java(env, utf8))));
}

jbyteArray to_java(JNIEnv* env, ByteView bytes) {
  const auto size = static_cast<jsize>(bytes.size);
  jbyteArray array = env->NewByteArray(size);
  if (array != nullptr) env->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes.data));
  return array;
}

/// What it throws becomes a Java exception, on which Flink goes back to its last checkpoint.
template <class Action>
auto guarded(JNIEnv* env, Action action) -> decltype(action()) {
  try {
    return action();
  } catch (const std::exception& error) {
    env->ThrowNew(env->FindClass("java/lang/IllegalStateException"), error.what());
    return decltype(action())();
  }
}

}  // namespace

extern "C" {

JNIEXPORT jlong JNICALL Java_eplc_flink_Shard_open(JNIEnv* env, jclass /*type*/, jbyteArray library, jbyteArray symbol,
                                                   jint number, jbyteArray format, jbyteArray output) {
  return guarded(env, [&] {
    auto hosted = std::make_unique<Hosted>();
    hosted->library.reset(dlopen(text_from_java(env, library).c_str(), RTLD_NOW | RTLD_LOCAL));
    void* describe = hosted->library ? dlsym(hosted->library.get(), text_from_java(env, symbol).c_str()) : nullptr;
    if (describe == nullptr) throw Error(std::string("cannot load a stage: ") + dlerror());
    hosted->shard.emplace(*reinterpret_cast<const flink::StageInfo* (*)()>(describe)(), number,
                          PrintOptions{parse_format(text_from_java(env, format)), text_from_java(env, output)},
                          flink::job_services());
    return reinterpret_cast<jlong>(hosted.release());
  });
}

JNIEXPORT void JNICALL Java_eplc_flink_Shard_close(JNIEnv* /*env*/, jclass /*type*/, jlong handle) {
  delete reinterpret_cast<Hosted*>(handle);  // NOLINT(*-int-to-ptr)
}

JNIEXPORT jbyteArray JNICALL Java_eplc_flink_Shard_take(JNIEnv* env, jclass /*type*/, jlong handle, jbyteArray parcel) {
  return guarded(env, [&] { return to_java(env, shard_at(handle).take(bytes_of(from_java(env, parcel)))); });
}

JNIEXPORT jlong JNICALL Java_eplc_flink_Shard_progress(JNIEnv* /*env*/, jclass /*type*/, jlong handle) {
  return shard_at(handle).progress();
}

JNIEXPORT void JNICALL Java_eplc_flink_Shard_exchangeAnchors(JNIEnv* env, jclass /*type*/, jlong handle,
                                                             jlongArray anchors) {
  const jsize count = env->GetArrayLength(anchors);
  std::vector<jlong> known(count);
  env->GetLongArrayRegion(anchors, 0, count, known.data());
  env->SetLongArrayRegion(anchors, 0, count, shard_at(handle).exchange_anchors(known).data());
}

JNIEXPORT jbyteArray JNICALL Java_eplc_flink_Shard_save(JNIEnv* env, jclass /*type*/, jlong handle) {
  return guarded(env, [&] { return to_java(env, bytes_of(shard_at(handle).save())); });
}

JNIEXPORT void JNICALL Java_eplc_flink_Shard_restore(JNIEnv* env, jclass /*type*/, jlong handle, jbyteArray state) {
  guarded(env, [&] { shard_at(handle).restore(bytes_of(from_java(env, state))); });
}
}
