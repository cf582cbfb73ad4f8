package dev.corral.engine.internal.near;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.corral.engine.internal.entry.Token;
import java.util.List;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * The live token of each tag. One that no entry or load holds is forgotten, unless it is recent.
 */
public final class Tokens {
  private static final int RECENT = 256;

  // A put leaves no near entry to hold its tokens, and one that knows them needs no second try.
  private final @Nullable Token[] recent = new Token[RECENT];
  private final Cache<String, Token> weak =
      Caffeine.newBuilder().weakValues().executor(Runnable::run).build();
  private final ConcurrentMap<String, Token> live = weak.asMap();

  /** Frees the names of tokens that have been forgotten. */
  public void tidy() {
    NearTier.cleanUp(weak);
  }

  public Token of(String tag) {
    int cell = Math.floorMod(tag.hashCode(), RECENT);
    Token token = recent[cell];
    if (token == null || !token.isAlive() || !token.tag.equals(tag)) {
      token = live.computeIfAbsent(tag, Token::new);
      recent[cell] = token;
    }
    return token;
  }

  public Token[] of(List<String> tags) {
    return tags.size() == 1
        ? of(tags.get(0)).alone
        : tags.stream().map(this::of).toArray(Token[]::new);
  }

  public void kill(String tag) {
    live.computeIfPresent(
        tag,
        (name, token) -> {
          token.kill();
          return null;
        });
  }

  /**
   * Takes in what Redis said of a tag, and returns a token with that value. It is alive only if no
   * eviction can have come since Redis said so, which {@code held} shows by having survived.
   *
   * @param held the tag's token from before Redis was asked
   */
  public Token learn(Token held, long value, long askedAt) {
    Token learned = Token.withValue(held.tag, value);
    learned.readAt = askedAt;
    Token current =
        live.computeIfPresent(
            held.tag,
            (name, token) -> {
              if (token == held && token.value != 0 && token.value != value) {
                token.kill();
                return learned;
              }
              if (token == held || (value != 0 && token.value == value)) {
                token.readAt = Math.max(token.readAt, askedAt);
                token.value = value;
              }
              return token;
            });
    if (current != null && current.value == value) {
      return current;
    }
    learned.kill();
    return learned;
  }
}
