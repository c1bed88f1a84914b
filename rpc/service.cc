#include "rpc/service.h"

#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/method_handler.h>

namespace darkmatter {
namespace {

using Codec = grpc::SerializationTraits<google::protobuf::MessageLite>;
using google::protobuf::internal::WireFormatLite;

// Takes one from the budget for each field, those within fields included. Two bytes on the wire can
// become fifty in memory. No message of ours has a group, or contains itself.
bool FieldsFit(google::protobuf::io::CodedInputStream& in, const google::protobuf::Descriptor& type,
               size_t& budget) {
  while (const uint32_t tag = in.ReadTag()) {
    const WireFormatLite::WireType wire_type = WireFormatLite::GetTagWireType(tag);
    if (budget == 0 || wire_type == WireFormatLite::WIRETYPE_START_GROUP) return false;
    --budget;
    const auto* field = type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    if (field != nullptr && field->message_type() != nullptr &&
        wire_type == WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
      const auto outer = in.ReadLengthAndPushLimit();
      if (!FieldsFit(in, *field->message_type(), budget)) return false;
      in.PopLimit(outer);
    } else if (!WireFormatLite::SkipField(&in, tag)) {
      return false;
    }
  }
  return in.ConsumedEntireMessage();
}

bool FieldsFit(grpc::ByteBuffer& bytes, const google::protobuf::Descriptor& type, size_t budget) {
  grpc::ProtoBufferReader reader(&bytes);
  if (!reader.status().ok()) return false;
  google::protobuf::io::CodedInputStream in(&reader);
  return FieldsFit(in, type, budget);
}

}  // namespace

// On the wire a single call is a stream with one message each way.
void Service::AddBytes(std::string_view method, Gate::Requests requests, Gate::Begin begin) {
  using Handler = grpc::internal::BidiStreamingHandler<Service, grpc::ByteBuffer, grpc::ByteBuffer>;
  const std::string& path = paths_.emplace_back(fmt::format("/{}/{}", name_, method));
  const auto run = [name = std::string(method), requests, begin = std::move(begin)](
                       Service* self, grpc::ServerContext* context, ByteStream* stream) {
    return self->gate_.Converse(*context, *stream, name, requests, begin);
  };
  AddMethod(new grpc::internal::RpcServiceMethod(
      path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, new Handler(run, this)));
}

Status Service::Parse(grpc::ByteBuffer& bytes, size_t most_fields,
                      google::protobuf::Message& message) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  if (FieldsFit(bytes, type, most_fields) && Codec::Deserialize(&bytes, &message).ok()) {
    return OkStatus();
  }
  return BadInput("the request is not a {} of at most {} fields", type.name(), most_fields);
}

grpc::ByteBuffer Service::Serialize(const google::protobuf::Message& message) {
  grpc::ByteBuffer bytes;
  bool owned = false;
  DM_CHECK(Codec::Serialize(message, &bytes, &owned).ok());
  return bytes;
}

}  // namespace darkmatter
