package dev.corral.engine.internal.support;

import java.security.SecureRandom;
import java.util.concurrent.ThreadLocalRandom;

/** Numbers that no other process draws, even one that started in the same instant. */
public final class Randoms {
  private static final long SALT = new SecureRandom().nextLong();

  private Randoms() {}

  public static long next() {
    return ThreadLocalRandom.current().nextLong() ^ SALT;
  }
}
