package dev.corral;

import java.lang.reflect.Type;

/** Turns values into bytes and back, in place of the default. It must be thread-safe. */
public interface Codec {

  /** Encodes a value that was declared as {@code type}. Throwing means it cannot be cached. */
  byte[] encode(Object value, Type type) throws Exception;

  /** Returns a new object on each call. The bytes are not trusted; throwing makes a miss. */
  Object decode(byte[] bytes, Type type) throws Exception;

  /** Names this codec's format. An entry written under another name is a miss. */
  String format();
}
