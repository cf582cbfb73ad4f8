package dev.corral.engine.internal.shared;

import dev.corral.engine.internal.entry.Token;
import java.util.concurrent.CompletableFuture;

/**
 * The tokens for a new entry, while Redis is being asked for them. A command that needs them is
 * sent at once with the expected ones, and made good if Redis turns out to have others.
 *
 * @param expected what this node last knew of each tag, or else the value that it has proposed
 * @param actual fails if Redis cannot say
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record Stamp(Token[] expected, CompletableFuture<Token[]> actual) {

  /** The actual tokens if they have come, and otherwise the expected ones. */
  Token[] bestKnown() {
    return actual.isCompletedExceptionally() ? expected : actual.getNow(expected);
  }
}
