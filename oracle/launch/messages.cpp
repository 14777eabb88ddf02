#include "oracle/launch/messages.h"

#include "support/wire.h"

namespace cushrink::launch {

std::string encode(const Request& request) { return wire::encode(request); }
std::string encode(const Response& response) { return wire::encode(response); }
Request decode_request(std::string_view bytes) { return wire::decode<Request>(bytes); }
Response decode_response(std::string_view bytes) { return wire::decode<Response>(bytes); }

}  // namespace cushrink::launch
