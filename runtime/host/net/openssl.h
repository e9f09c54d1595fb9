#pragma once

#include "runtime/host/net/library.h"

struct ssl_st;
struct ssl_ctx_st;
struct ssl_method_st;
struct x509_st;
struct x509_store_ctx_st;
struct X509_name_st;

namespace eplc::host {

/// What we use of OpenSSL 3.
struct OpenSsl : Library {
  OpenSsl() : Library("libssl.so.3", "libssl3") {}

  static constexpr int kPem = 1;
  static constexpr int kRequirePeer = 0x01 | 0x02;
  static constexpr int kSetMode = 33;
  static constexpr int kSetHostName = 55;
  static constexpr int kSetLowestVersion = 123;
  static constexpr int kTls12 = 0x0303;
  /// Partial writes, from a buffer that may move; no copy of the authority sent along, which the other end would keep;
  /// and no buffers while a connection is idle.
  static constexpr long kModes = 0x01 | 0x02 | 0x08 | 0x10;
  static constexpr int kWantsToRead = 2;
  static constexpr int kWantsToWrite = 3;
  static constexpr int kCommonName = 13;

  EPLC_IMPORT(const ssl_method_st*, TLS_method, ());
  EPLC_IMPORT(ssl_ctx_st*, SSL_CTX_new, (const ssl_method_st*));
  EPLC_IMPORT(void, SSL_CTX_free, (ssl_ctx_st*));
  EPLC_IMPORT(long, SSL_CTX_ctrl, (ssl_ctx_st*, int, long, void*));
  EPLC_IMPORT(int, SSL_CTX_set_num_tickets, (ssl_ctx_st*, std::size_t));
  EPLC_IMPORT(void, SSL_CTX_set_verify, (ssl_ctx_st*, int, int (*)(int, x509_store_ctx_st*)));
  EPLC_IMPORT(int, SSL_CTX_load_verify_file, (ssl_ctx_st*, const char*));
  EPLC_IMPORT(int, SSL_CTX_use_certificate_chain_file, (ssl_ctx_st*, const char*));
  EPLC_IMPORT(int, SSL_CTX_use_PrivateKey_file, (ssl_ctx_st*, const char*, int));
  EPLC_IMPORT(ssl_st*, SSL_new, (ssl_ctx_st*));
  EPLC_IMPORT(void, SSL_free, (ssl_st*));
  EPLC_IMPORT(long, SSL_ctrl, (ssl_st*, int, long, void*));
  EPLC_IMPORT(int, SSL_set_fd, (ssl_st*, int));
  EPLC_IMPORT(int, SSL_set1_host, (ssl_st*, const char*));
  EPLC_IMPORT(void, SSL_set_accept_state, (ssl_st*));
  EPLC_IMPORT(void, SSL_set_connect_state, (ssl_st*));
  EPLC_IMPORT(int, SSL_do_handshake, (ssl_st*));
  EPLC_IMPORT(int, SSL_read, (ssl_st*, void*, int));
  EPLC_IMPORT(int, SSL_write, (ssl_st*, const void*, int));
  EPLC_IMPORT(int, SSL_get_error, (const ssl_st*, int));
  EPLC_IMPORT(x509_st*, SSL_get0_peer_certificate, (const ssl_st*));
  EPLC_IMPORT(X509_name_st*, X509_get_subject_name, (const x509_st*));
  EPLC_IMPORT(int, X509_NAME_get_text_by_NID, (const X509_name_st*, int, char*, int));
  EPLC_IMPORT(unsigned long, ERR_get_error, ());
  EPLC_IMPORT(void, ERR_clear_error, ());
  EPLC_IMPORT(const char*, ERR_reason_error_string, (unsigned long));
};

}  // namespace eplc::host
