#pragma once

#include "runtime/host/net/library.h"

struct mosquitto;
struct mosquitto_message;

namespace eplc::host {

/// What we use of libmosquitto 2.
struct Mosquitto : Library {
  Mosquitto() : Library("libmosquitto.so.1", "libmosquitto1") { mosquitto_lib_init(); }

  /// The members of `mosquitto_message`.
  struct Message {
    int id;
    char* topic;
    void* payload;
    int size;
    int qos;
    bool retained;
  };

  EPLC_IMPORT(int, mosquitto_lib_init, ());
  EPLC_IMPORT(mosquitto*, mosquitto_new, (const char*, bool, void*));
  EPLC_IMPORT(void, mosquitto_destroy, (mosquitto*));
  EPLC_IMPORT(int, mosquitto_threaded_set, (mosquitto*, bool));
  EPLC_IMPORT(int, mosquitto_username_pw_set, (mosquitto*, const char*, const char*));
  EPLC_IMPORT(int, mosquitto_tls_set,
              (mosquitto*, const char*, const char*, const char*, const char*, int (*)(char*, int, int, void*)));
  EPLC_IMPORT(int, mosquitto_connect, (mosquitto*, const char*, int, int));
  EPLC_IMPORT(int, mosquitto_socket, (mosquitto*));
  EPLC_IMPORT(int, mosquitto_loop_read, (mosquitto*, int));
  EPLC_IMPORT(int, mosquitto_loop_write, (mosquitto*, int));
  EPLC_IMPORT(int, mosquitto_loop_misc, (mosquitto*));
  EPLC_IMPORT(bool, mosquitto_want_write, (mosquitto*));
  EPLC_IMPORT(int, mosquitto_subscribe, (mosquitto*, int*, const char*, int));
  EPLC_IMPORT(int, mosquitto_publish, (mosquitto*, int*, const char*, int, const void*, int, bool));
  EPLC_IMPORT(int, mosquitto_topic_matches_sub, (const char*, const char*, bool*));
  EPLC_IMPORT(void, mosquitto_connect_with_flags_callback_set, (mosquitto*, void (*)(mosquitto*, void*, int, int)));
  EPLC_IMPORT(void, mosquitto_publish_callback_set, (mosquitto*, void (*)(mosquitto*, void*, int)));
  EPLC_IMPORT(void, mosquitto_message_callback_set,
              (mosquitto*, void (*)(mosquitto*, void*, const mosquitto_message*)));
  EPLC_IMPORT(const char*, mosquitto_strerror, (int));
  EPLC_IMPORT(const char*, mosquitto_connack_string, (int));
};

}  // namespace eplc::host
