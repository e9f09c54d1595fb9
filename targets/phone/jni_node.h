#pragma once

#include <jni.h>

#include <cstdint>
#include <deque>
#include <iterator>
#include <vector>

#include "runtime/core/descriptor.h"
#include "targets/ports/controlled_ends.h"

namespace eplc::port {

/// The native methods of a node's Java class. That reads and writes the C structs of events and results itself, so
/// these only pass memory and numbers.
template <class Node>
class JniNode {
 public:
  static jint bind(JavaVM* machine, const char* class_name) {
    JNIEnv* env = nullptr;
    if (machine->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_6) != JNI_OK) return JNI_ERR;
    const JNINativeMethod methods[] = {
        method("names", "(ZI)[Ljava/lang/String;", names),
        method("layout", "(ZI)[I", layout),
        method("sizes", "()[I", sizes),
        method("addressOf", "(Ljava/nio/ByteBuffer;)J", address_of),
        method("view", "(JI)Ljava/nio/ByteBuffer;", view),
        method("wrap", "([B)[B", wrap_packet),
        method("create", "()J", [](JNIEnv*, jobject) { return reinterpret_cast<jlong>(new JniNode()); }),
        method("destroy", "(J)V", [](JNIEnv*, jobject, jlong self) { delete at(self); }),
        member<&JniNode::init>("init", "(JJ[Ljava/nio/ByteBuffer;[J)V"),
        member<&JniNode::push>("push", "(JIJJ)I"),
        member<&JniNode::advance>("advance", "(JJ)I"),
        member<&JniNode::next_deadline>("nextDeadline", "(J)J"),
        member<&JniNode::finish>("finish", "(JZ)I"),
        member<&JniNode::hear>("hear", "(JI[B)I"),
        member<&JniNode::reply>("reply", "(JI)[B"),
        member<&JniNode::take>("take", "(JIJI)[B"),
        member<&JniNode::acknowledge>("acknowledge", "(JIJ[B)V"),
        member<&JniNode::unwrap_reply>("unwrap", "(JIB)[B"),
        member<&JniNode::reconnect>("reconnect", "(JI)V"),
        member<&JniNode::outbox>("outbox", "(JI)[J"),
        member<&JniNode::positions>("positions", "(J)[J"),
        member<&JniNode::lost>("lost", "(J)J"),
        member<&JniNode::save>("save", "(J)[B"),
        member<&JniNode::restore>("restore", "(J[B)I")};
    jclass type = env->FindClass(class_name);
    const bool bound = type != nullptr && env->RegisterNatives(type, methods, std::size(methods)) == JNI_OK;
    return bound ? JNI_VERSION_1_6 : JNI_ERR;
  }

 private:
  using Bytes = std::vector<std::uint8_t>;

  struct Uplink {
    Uplink(void* fragment, std::uint32_t n, const eplc_spool& spool)
        : marks(spool.marks),
          end(fragment, links().restart, static_cast<std::uint32_t>(links().uplinks[n].id), watched(spool), 0, lines(),
              n) {}
    eplc_spool watched(eplc_spool spool) {
      spool.on_marks = [](void* copy, const eplc_spool_marks* now) { *static_cast<eplc_spool_marks*>(copy) = *now; };
      spool.user = &marks;
      return spool;
    }
    eplc_spool_marks marks;
    ControlledSendingEnd end;
    std::uint8_t packet[EPLC_REPLY_SIZE + 4] = {};
    eplc_unwrapper stream{packet, sizeof packet, 0, false};
  };

  struct Downlink {
    Downlink(void* fragment, std::uint32_t sender, eplc_position position)
        : end(fragment, links().receive, sender, frame.data(), Node::kFrameBytes, position, lines()) {}
    Bytes frame = Bytes(Node::kFrameBytes);
    ControlledReceivingEnd end;
  };

  JniNode() = default;
  ~JniNode() {
    if (object_ != nullptr) Node::descriptor().destroy(fragment());
  }

  static JniNode* at(jlong self) { return reinterpret_cast<JniNode*>(self); }  // NOLINT(performance-no-int-to-ptr)

  template <class Function>
  static JNINativeMethod method(const char* name, const char* signature, Function function) {
    return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(+function)};
  }

  template <auto Member, class Result, class... Arguments>
  static auto thunk(Result (JniNode::* /*member*/)(Arguments...)) {
    return [](JNIEnv* env, jobject object, jlong self, Arguments... arguments) {
      at(self)->env_ = env;
      at(self)->object_ = object;
      return (at(self)->*Member)(arguments...);
    };
  }

  template <auto Member>
  static JNINativeMethod member(const char* name, const char* signature) {
    return method(name, signature, thunk<Member>(Member));
  }

  static const core::LinkInfo& links() {
    static constexpr core::LinkInfo kNone{};
    return Node::descriptor().links != nullptr ? *Node::descriptor().links : kNone;
  }

  static const core::ControlInfo* lines() {
    return Node::descriptor().control != nullptr ? Node::descriptor().control() : nullptr;
  }

  static std::uint32_t senders() {
    const std::uint32_t count = links().downlink_count;
    return count == 0 ? 0 : links().downlinks[count - 1].first_sender + links().downlinks[count - 1].count;
  }

  static Bytes from_java(JNIEnv* env, jbyteArray array) {
    Bytes bytes(env->GetArrayLength(array));
    env->GetByteArrayRegion(array, 0, bytes.size(), reinterpret_cast<jbyte*>(bytes.data()));
    return bytes;
  }

  /// Null for none.
  static jbyteArray to_java(JNIEnv* env, const std::uint8_t* bytes, std::size_t size) {
    jbyteArray array = size > 0 ? env->NewByteArray(size) : nullptr;
    if (array != nullptr) env->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes));
    return array;
  }

  static jintArray to_java(JNIEnv* env, const std::vector<jint>& numbers) {
    jintArray array = env->NewIntArray(numbers.size());
    if (array != nullptr) env->SetIntArrayRegion(array, 0, numbers.size(), numbers.data());
    return array;
  }

  static jlongArray to_java(JNIEnv* env, const std::vector<jlong>& numbers) {
    jlongArray array = env->NewLongArray(numbers.size());
    if (array != nullptr) env->SetLongArrayRegion(array, 0, numbers.size(), numbers.data());
    return array;
  }

  static core::OutputInfo stream_of(bool output, jint index) {
    if (output) return Node::descriptor().outputs[index];
    const core::InputInfo& input = Node::descriptor().inputs[index];
    return {input.name, input.fields, input.field_count, input.event_size};
  }

  /// The stream's, and then those of its fields.
  static jobjectArray names(JNIEnv* env, jclass /*type*/, jboolean output, jint index) {
    const core::OutputInfo stream = stream_of(output, index);
    jobjectArray array = env->NewObjectArray(stream.field_count + 1, env->FindClass("java/lang/String"), nullptr);
    for (std::uint32_t i = 0; array != nullptr && i <= stream.field_count; ++i) {
      jstring name = env->NewStringUTF(i == 0 ? stream.name : stream.fields[i - 1].name);
      env->SetObjectArrayElement(array, i, name);
      env->DeleteLocalRef(name);
    }
    return array;
  }

  /// The size of the stream's struct, and then six numbers for each field.
  static jintArray layout(JNIEnv* env, jclass /*type*/, jboolean output, jint index) {
    const core::OutputInfo stream = stream_of(output, index);
    std::vector<jint> numbers{static_cast<jint>(stream.result_size)};
    for (const core::FieldInfo& field : core::View<core::FieldInfo>{stream.fields, stream.field_count}) {
      numbers.insert(numbers.end(), {static_cast<jint>(field.type), field.is_list, field.is_struct, field.parent,
                                     static_cast<jint>(field.offset), static_cast<jint>(field.null_offset)});
    }
    return to_java(env, numbers);
  }

  /// The numbers of inputs, outputs, senders and uplinks; then the sizes of a pointer, and of a long in a list.
  static jintArray sizes(JNIEnv* env, jclass /*type*/) {
    const std::vector<std::uint32_t> all{Node::descriptor().input_count,
                                         Node::descriptor().output_count,
                                         senders(),
                                         links().uplink_count,
                                         sizeof(void*),
                                         sizeof(core::Long)};
    return to_java(env, std::vector<jint>(all.begin(), all.end()));
  }

  static jlong address_of(JNIEnv* env, jclass /*type*/, jobject buffer) {
    return static_cast<jlong>(reinterpret_cast<std::uintptr_t>(env->GetDirectBufferAddress(buffer)));
  }

  static jobject view(JNIEnv* env, jclass /*type*/, jlong address, jint size) {
    return env->NewDirectByteBuffer(reinterpret_cast<void*>(address), size);  // NOLINT(performance-no-int-to-ptr)
  }

  static jbyteArray wrap_packet(JNIEnv* env, jclass /*type*/, jbyteArray array) {
    const Bytes packet = from_java(env, array);
    Bytes bytes(EPLC_WRAPPED_SIZE(packet.size()));
    return to_java(env, bytes.data(), wrap(view_of(packet.data(), packet.size()), bytes.data()));
  }

  static void on_results(void* user, const eplc_result* result, std::size_t count) {
    JniNode& self = *static_cast<JniNode*>(user);
    for (; count > 0 && !self.env_->ExceptionCheck(); --count, result = eplc_next_result(result)) {
      self.env_->CallVoidMethod(self.object_, self.collect_, jint{result->output}, jlong{result->time},
                                jboolean{result->removed},
                                static_cast<jlong>(reinterpret_cast<std::uintptr_t>(result)));
    }
  }

  void* fragment() { return memory_.data(); }

  /// `saved` is as `positions` gives it.
  void init(jlong start, jobjectArray spools, jlongArray saved) {
    std::vector<std::uint64_t> numbers(env_->GetArrayLength(saved));
    env_->GetLongArrayRegion(saved, 0, numbers.size(), reinterpret_cast<jlong*>(numbers.data()));
    const std::uint64_t* next = numbers.data();
    for (std::uint32_t n = 0; n < links().uplink_count; ++n, next += 3) {
      jobject buffer = env_->GetObjectArrayElement(spools, n);
      eplc_spool spool{};
      spool.memory = static_cast<std::uint8_t*>(env_->GetDirectBufferAddress(buffer));
      spool.size = env_->GetDirectBufferCapacity(buffer);
      spool.reserve = spool.size / 16;
      spool.marks = {next[0], next[1], next[2]};
      callbacks_.push_back(uplinks_.emplace_back(fragment(), n, spool).end.uplink());
    }
    for (std::uint32_t n = 0; n < senders(); ++n, next += 2)
      downlinks_.emplace_back(fragment(), n, eplc_position{next[0], next[1]});
    collect_ = env_->GetMethodID(env_->GetObjectClass(object_), "collect", "(IJZJ)V");
    eplc_config config = Node::config(start);
    config.on_results = on_results;
    config.user = this;
    if (!callbacks_.empty()) config.uplink = callbacks_.front();
    if (callbacks_.size() > 1) config.more_uplinks = &callbacks_[1];
    Node::descriptor().init(fragment(), &config);
  }

  jlongArray positions() {
    std::vector<std::uint64_t> all;
    for (const Uplink& uplink : uplinks_)
      all.insert(all.end(), {uplink.marks.session, uplink.marks.kept, uplink.marks.end});
    for (const Downlink& downlink : downlinks_)
      all.insert(all.end(), {downlink.end.position().session, downlink.end.position().kept});
    return to_java(env_, std::vector<jlong>(all.begin(), all.end()));
  }

  jint mend_links(eplc_status status) {
    for (Uplink& uplink : uplinks_) uplink.end.take(0, nullptr, 0);
    return status;
  }

  jint push(jint input, jlong time, jlong event) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return mend_links(Node::descriptor().inputs[input].push(fragment(), time, reinterpret_cast<const void*>(event)));
  }
  jint advance(jlong now) { return mend_links(Node::descriptor().advance(fragment(), now)); }
  jlong next_deadline() { return Node::descriptor().next_deadline(fragment()); }
  jint finish(jboolean drain) { return Node::descriptor().finish(fragment(), drain); }

  jlong lost() {
    jlong sum = 0;
    for (const std::uint32_t count : Node::descriptor().stats(fragment())->lost) sum += count;
    return sum;
  }

  jint hear(jint sender, jbyteArray array) {
    const Bytes packet = from_java(env_, array);
    return mend_links(downlinks_[sender].end.hear(view_of(packet.data(), packet.size())));
  }

  jbyteArray reply(jint sender) {
    std::uint8_t packet[EPLC_REPLY_SIZE];
    return to_java(env_, packet, downlinks_[sender].end.reply(packet));
  }

  jbyteArray take(jint uplink, jlong now, jint capacity) {
    Bytes packet(capacity);
    return to_java(env_, packet.data(), uplinks_[uplink].end.take(now, packet.data(), packet.size()));
  }

  void acknowledge(jint uplink, jlong now, jbyteArray array) {
    const Bytes packet = from_java(env_, array);
    uplinks_[uplink].end.hear(now, view_of(packet.data(), packet.size()));
  }

  jbyteArray unwrap_reply(jint uplink, jbyte byte) {
    return to_java(env_, uplinks_[uplink].packet, unwrap(uplinks_[uplink].stream, static_cast<std::uint8_t>(byte)));
  }

  void reconnect(jint uplink) { uplinks_[uplink].end.outbox.reconnect(); }

  /// Its deadline, the bytes that wait, and the frames that were dropped.
  jlongArray outbox(jint uplink) {
    const ControlledSendingEnd& end = uplinks_[uplink].end;
    return to_java(env_, std::vector<jlong>{end.deadline(), end.state().waiting, end.state().dropped});
  }

  jbyteArray save() {
    Bytes bytes(Node::descriptor().save(fragment(), nullptr, 0));
    return to_java(env_, bytes.data(), Node::descriptor().save(fragment(), bytes.data(), bytes.size()));
  }

  jint restore(jbyteArray array) {
    const Bytes bytes = from_java(env_, array);
    return Node::descriptor().restore(fragment(), bytes.data(), bytes.size());
  }

  std::vector<std::uint64_t> memory_ = std::vector<std::uint64_t>((Node::descriptor().size + 7) / 8);
  std::deque<Uplink> uplinks_;
  std::deque<Downlink> downlinks_;
  std::vector<eplc_uplink> callbacks_;
  /// Of the call under way.
  JNIEnv* env_ = nullptr;
  jobject object_ = nullptr;
  jmethodID collect_ = nullptr;
};

}  // namespace eplc::port
