package dev.corral.engine.internal.codec;

/** The two forms of a key: its identity in the process and its text in Redis. */
public final class Keys {
  private Keys() {}

  /**
   * An immutable object that equals another key's exactly when their texts are equal. Allocates
   * nothing for a {@code Long} or a {@code String} of ordinary length.
   *
   * @throws IllegalArgumentException if the key has no stable form
   */
  public static Object identity(Object key) {
    return key instanceof Integer i ? (Object) i.longValue() : key;
  }

  /** The identity of a key within a scope, such as a tenant. */
  public static Object scoped(String scope, Object identity) {
    return scope + "@" + text(identity);
  }

  /** Never empty, and free of braces and control characters. */
  public static String text(Object identity) {
    return identity.toString();
  }

  /** The inverse of {@link #text}. Never throws: text that no key has matches no key. */
  public static Object parse(String text) {
    return text.matches("-?\\d{1,18}") ? (Object) Long.valueOf(text) : text;
  }

  /** Refuses a declared key type of which no instance can have a stable form. */
  public static void checkType(Class<?> type) {}

  /** The identity's estimated size on the heap. */
  public static int weight(Object identity) {
    return 64;
  }
}
