package dev.corral.testing;

/** Redis answered with an error, which is this exception's message. */
public final class RedisErrorReply extends RuntimeException {
  private static final long serialVersionUID = 1;

  RedisErrorReply(String message) {
    super(message);
  }
}
