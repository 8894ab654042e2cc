// What the Python links need of Unix sockets and Node's `net` lacks.
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "../addon.h"

namespace broadhead {
namespace {

using Info = const Napi::CallbackInfo&;

int Descriptor(const Napi::Value& value) { return value.As<Napi::Number>().Int32Value(); }

void Check(Info info, bool succeeded) {
  if (!succeeded) throw Failure(info.Env(), "io", std::string("The socket to Python failed: ") + std::strerror(errno));
}

Napi::Value Pair(Info info) {
  int ends[2];
  Check(info, socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  auto pair = Napi::Array::New(info.Env(), 2);
  for (uint32_t i = 0; i < 2; i++) {
    fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    pair[i] = ends[i];
  }
  return pair;
}

// sendDescriptor(socket, descriptor): one newline, which the descriptor rides on.
void SendDescriptor(Info info) {
  const int descriptor = Descriptor(info[1]);
  char newline = '\n';
  iovec bytes = {&newline, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {};
  msghdr message = {};
  message.msg_iov = &bytes;
  message.msg_iovlen = 1;
  message.msg_control = control;
  message.msg_controllen = sizeof control;
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(sizeof descriptor);
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  Check(info, sendmsg(Descriptor(info[0]), &message, 0) == 1);
}

Napi::Value PeerUser(Info info) {
#ifdef __APPLE__
  uid_t user;
  gid_t group;
  Check(info, getpeereid(Descriptor(info[0]), &user, &group) == 0);
  return Napi::Number::New(info.Env(), user);
#else
  ucred peer;
  socklen_t size = sizeof peer;
  Check(info, getsockopt(Descriptor(info[0]), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0);
  return Napi::Number::New(info.Env(), peer.uid);
#endif
}

}  // namespace

Napi::Object SocketExports(Napi::Env env) {
  auto exports = Napi::Object::New(env);
  exports["pair"] = Napi::Function::New(env, Pair);
  exports["sendDescriptor"] = Napi::Function::New(env, SendDescriptor);
  exports["peerUser"] = Napi::Function::New(env, PeerUser);
  exports["shutDown"] = Napi::Function::New(env, [](Info info) { shutdown(Descriptor(info[0]), SHUT_RDWR); });
  exports["close"] = Napi::Function::New(env, [](Info info) { close(Descriptor(info[0])); });
  return exports;
}

}  // namespace broadhead
