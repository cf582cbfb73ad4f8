package dev.corral.engine.internal.entry;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * This node's view of a tag, from one eviction to the next. Entries hold on to their tokens, so
 * killing one invalidates them all in constant time.
 */
public final class Token {
  public final String tag;

  /** The commonest set of tokens, shared to save each entry an array. */
  public final Token[] alone = {this};

  volatile boolean dead;

  /** What Redis holds for the tag, or zero until that is known. Set once. */
  public volatile long value;

  /** When Redis was last asked for the value. */
  public volatile long readAt;

  /** Until when Redis is sure to keep it, memory permitting. */
  public volatile long keptUntil;

  /** The request that is creating or extending it, which loads share. */
  public volatile @Nullable Keeping keeping;

  /** The request that last checked it for a load, which loads that began earlier share. */
  public volatile @Nullable Check check;

  /** A request that checks a token, and when it was made. */
  public record Check(long askedAt, CompletableFuture<Token> reply) {}

  /** A request for a token, and the value that its sender expects to get. */
  public record Keeping(long expected, CompletableFuture<Token> reply) {}

  public Token(String tag) {
    this.tag = tag;
  }

  /** A token that belongs to no node's view, and only carries a value. */
  public static Token withValue(String tag, long value) {
    Token token = new Token(tag);
    token.value = value;
    return token;
  }

  public boolean isAlive() {
    return !dead;
  }

  public static boolean haveSameValues(Token[] some, Token[] others) {
    for (int i = 0; i < some.length; i++) {
      if (some[i].value != others[i].value) {
        return false;
      }
    }
    return true;
  }

  public void kill() {
    dead = true;
  }

  public static boolean allAlive(Token[] tokens) {
    for (Token token : tokens) {
      if (token.dead) {
        return false;
      }
    }
    return true;
  }
}
