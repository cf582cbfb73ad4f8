package dev.corral.engine.internal.shared;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.corral.engine.internal.entry.Token;
import dev.corral.engine.internal.near.Tokens;
import dev.corral.engine.internal.store.Names;
import dev.corral.engine.internal.store.Session;
import dev.corral.engine.internal.store.Store;
import dev.corral.engine.internal.store.StoredEntry;
import dev.corral.engine.internal.support.Randoms;
import dev.corral.engine.internal.support.Time;
import dev.corral.engine.spi.Futures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Tags' tokens in Redis. An entry is stamped with those that were current before its load began,
 * and is valid while they still are. This node's copies are trusted like near entries.
 */
public final class SharedTokens {
  // Reading a token now and then also keeps Redis's LRU from dropping it.
  private static final long RECHECK = 10 * Time.SECOND;

  private static final long TOKEN_BITS = (1L << 48) - 1;

  /**
   * On what terms an entry's stamp is checked.
   *
   * @param askedAt when Redis was asked for the entry
   * @param strict whether a copy that was read before then does not count
   * @param checkedLater whether a copy may reject the entry, since Redis will be asked anyway
   */
  record Terms(Session session, long askedAt, long now, boolean strict, boolean checkedLater) {}

  private final Store store;
  private final Tokens tokens;
  private final Time time;

  public SharedTokens(Store store, Tokens tokens, Time time) {
    this.store = store;
    this.tokens = tokens;
    this.time = time;
  }

  /** The tokens of an entry's stamp, or null if one has changed. Fails if Redis cannot say. */
  CompletableFuture<Token @Nullable []> match(String cacheTag, StoredEntry entry, Terms terms) {
    CompletableFuture<Token> own = match(cacheTag, entry.cacheToken(), terms);
    if (entry.tags().isEmpty()) {
      return own.thenApply(
          token -> token.value == entry.cacheToken() && token.value != 0 ? token.alone : null);
    }
    List<CompletableFuture<Token>> found = new ArrayList<>(List.of(own));
    entry.tags().forEach((tag, value) -> found.add(match(tag, value, terms)));
    return all(found)
        .thenApply(
            current -> {
              boolean same = current[0].value == entry.cacheToken() && current[0].value != 0;
              for (int i = 1; same && i < current.length; i++) {
                long value = current[i].value;
                same = value != 0 && Objects.equals(entry.tags().get(current[i].tag), value);
              }
              return same ? current : null;
            });
  }

  private CompletableFuture<Token> match(String tag, long value, Terms terms) {
    Token held = tokens.of(tag);
    boolean readAlong = held.readAt >= terms.askedAt();
    boolean trusted = isTrusted(held, terms.session(), terms.now());
    boolean known = trusted && (readAlong || !terms.strict());
    if (held.value != value) {
      return (known || readAlong) && terms.checkedLater() ? completedFuture(held) : read(held);
    }
    if (!known) {
      return read(held);
    }
    return readAlong || terms.now() - held.readAt < RECHECK
        ? completedFuture(held)
        : readIfPossible(held, terms.session());
  }

  /**
   * Reads the tokens for which a {@link #match} would have to wait, or all. They are remembered as
   * long as the future is.
   */
  CompletableFuture<?> readAlong(Collection<String> tags, Session session, long now, boolean all) {
    List<CompletableFuture<Token>> asked = new ArrayList<>(0);
    for (String tag : tags) {
      Token held = tokens.of(tag);
      if (all || !isTrusted(held, session, now) || now - held.readAt >= RECHECK) {
        asked.add(read(held));
      }
    }
    return asked.isEmpty() ? Futures.done() : all(asked);
  }

  /**
   * Tokens to stamp an entry with, which Redis will keep for that long.
   *
   * @param lifeOfNarrow the same for tags that may be one key's alone, and so come in floods
   * @param since a copy that was read before then is read again, even if it is trusted
   */
  Stamp hold(List<String> tags, Session session, long lifeOfWide, long lifeOfNarrow, long since) {
    Token[] expected = new Token[tags.size()];
    List<CompletableFuture<Token>> held = new ArrayList<>(tags.size());
    long now = time.now();
    for (String tag : tags) {
      Token token = tokens.of(tag);
      long life = Names.isWide(tag) ? lifeOfWide : lifeOfNarrow;
      if (!isTrusted(token, session, now) || token.keptUntil < now + life) {
        Token.Keeping keeping = keep(token, session, life);
        expected[held.size()] = Token.withValue(tag, keeping.expected());
        held.add(keeping.reply());
      } else {
        expected[held.size()] = token;
        held.add(
            token.readAt >= since ? completedFuture(token) : confirm(token, session, life, since));
      }
    }
    return new Stamp(expected, all(held));
  }

  private CompletableFuture<Token> confirm(Token token, Session session, long life, long since) {
    Token.Check check = token.check;
    if (check == null || check.askedAt() < since || check.reply().isDone()) {
      check = new Token.Check(time.now(), readIfPossible(token, session));
      token.check = check;
    }
    return check
        .reply()
        .thenCompose(
            read ->
                read == token
                    ? completedFuture(read)
                    : keep(tokens.of(token.tag), session, life).reply());
  }

  /**
   * Has Redis keep a stamp's narrow tokens until the entry that bears it ends.
   *
   * @param ahead how long to keep those that it would lose sooner
   */
  void keepFor(Token[] stamp, Session session, long needed, long ahead) {
    long now = time.now();
    for (Token token : stamp) {
      if (!Names.isWide(token.tag) && token.keptUntil < now + needed) {
        extend(token, session, ahead);
      }
    }
  }

  /** Deletes a stamp's narrow tokens if they were kept for a load alone, for so long at most. */
  void dropUnused(Token[] stamp, long keptForLoad) {
    for (Token token : stamp) {
      if (!Names.isWide(token.tag) && token.keptUntil <= time.now() + keptForLoad) {
        token.keptUntil = 0;
        store.dropToken(token.tag, token.value, Time.millis(keptForLoad));
      }
    }
  }

  // Twice the need, so that most loads find it extended already.
  private Token.Keeping keep(Token held, Session session, long life) {
    long askedAt = time.now();
    Token.Keeping running = held.keeping;
    if (running != null && !running.reply().isDone()) {
      return new Token.Keeping(
          running.expected(),
          running
              .reply()
              .thenCompose(
                  kept ->
                      kept.keptUntil >= askedAt + life
                          ? completedFuture(kept)
                          : extend(tokens.of(held.tag), session, 2 * life).reply()));
    }
    running = extend(held, session, 2 * life);
    held.keeping = running;
    return running;
  }

  private Token.Keeping extend(Token held, Session session, long life) {
    long askedAt = time.now();
    long proposal = (Randoms.next() | 1) & TOKEN_BITS;
    long known = held.value;
    CompletableFuture<Token> asked =
        store
            .keepToken(held.tag, proposal, Time.millis(life))
            .thenApply(
                value -> {
                  Token token = tokens.learn(held, value, askedAt);
                  token.keptUntil = Math.max(token.keptUntil, askedAt + life);
                  return token;
                });
    return new Token.Keeping(known != 0 ? known : proposal, orTrusted(held, session, asked));
  }

  private CompletableFuture<Token> read(Token held) {
    long askedAt = time.now();
    return store.token(held.tag).thenApply(value -> tokens.learn(held, value, askedAt));
  }

  private CompletableFuture<Token> readIfPossible(Token held, Session session) {
    return orTrusted(held, session, read(held));
  }

  // In a Cluster, the token's primary may be down while the entry's is not.
  private CompletableFuture<Token> orTrusted(
      Token held, Session session, CompletableFuture<Token> asked) {
    return asked.exceptionallyCompose(
        failure ->
            isTrusted(held, session, time.now()) && held.isAlive()
                ? completedFuture(held)
                : failedFuture(failure));
  }

  private boolean isTrusted(Token token, Session session, long now) {
    return token.value != 0
        && session.covers(token.readAt)
        && session.isTrusted(now)
        && !store.isPending(token.tag);
  }

  private static CompletableFuture<Token[]> all(List<CompletableFuture<Token>> each) {
    if (each.size() == 1) {
      return each.get(0).thenApply(token -> token.alone);
    }
    return Futures.all(each)
        .thenApply(unused -> each.stream().map(CompletableFuture::join).toArray(Token[]::new));
  }
}
