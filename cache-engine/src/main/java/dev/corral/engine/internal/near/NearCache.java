package dev.corral.engine.internal.near;

import dev.corral.Tiers;
import dev.corral.engine.internal.entry.Entry;
import dev.corral.engine.internal.entry.ExpiryRules;
import dev.corral.engine.internal.entry.Token;
import dev.corral.engine.internal.key.LocalKey;
import dev.corral.engine.internal.store.LeaseEnd;
import dev.corral.engine.internal.support.Time;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One cache's near tier: its entries, its reservations, and every change that must respect them.
 * Only keys that are being read or written have a reservation.
 */
public final class NearCache {
  // In case an invalidation is lost in a way that nothing here foresees.
  private static final long RECHECK = 60 * Time.SECOND;

  private final Map<Object, Reservation> reservations = new ConcurrentHashMap<>();
  private final NearTable table;
  private final ExpiryRules rules;
  private final Tiers tiers;

  /** Takes the tiers that the cache really has, which without Redis is the near one. */
  public NearCache(NearTable table, ExpiryRules rules, Tiers tiers) {
    this.table = table;
    this.rules = rules;
    this.tiers = tiers;
  }

  public NearTable table() {
    return table;
  }

  /** The key's entry, if this node can vouch for it. It may be past its TTL. */
  public @Nullable NearEntry find(Object key, long now) {
    NearEntry entry = table.get(key);
    return entry != null && now < Math.min(entry.keepUntil, entry.recheckAt) && entry.isTrusted(now)
        ? entry
        : null;
  }

  /** The key's entry, if a gap in hearing Redis keeps this node from vouching for it. */
  public @Nullable NearEntry findCutOff(Object key, long now) {
    NearEntry entry = table.get(key);
    return entry != null && now < entry.keepUntil && entry.isCutOff(now) ? entry : null;
  }

  /** Notes a hit. True if that has slid the entry, so that the one in Redis must slide too. */
  public boolean hit(NearEntry entry, long now) {
    table.hit(entry, now);
    if (now < rules.touchAt(entry, entry.touchedAt)) {
      return false;
    }
    synchronized (entry) {
      if (now < rules.touchAt(entry, entry.touchedAt)) {
        return false;
      }
      schedule(entry, now);
    }
    table.extended(entry);
    return true;
  }

  /** Joins the key's reservation, or starts one. Each call needs one {@link #release}. */
  public Reservation reserve(Object key) {
    return reservations.compute(
        key,
        (same, old) -> {
          Reservation reservation = old == null || old.isOvertaken() ? new Reservation(key) : old;
          reservation.holders++;
          return reservation;
        });
  }

  public void release(Reservation reservation) {
    reservations.computeIfPresent(
        reservation.key,
        (key, current) -> current == reservation && --current.holders == 0 ? null : current);
  }

  /**
   * Keeps what was read under the reservation, or returns false if an invalidation has come since.
   *
   * @param askedAt when Redis or the source was asked for it
   */
  public boolean fill(Reservation reservation, Entry entry, long askedAt) {
    synchronized (reservation) {
      if (reservation.isOvertaken() || !Token.allAlive(entry.tokens)) {
        return false;
      }
      if (tiers != Tiers.SHARED) {
        boolean inRedis =
            tiers == Tiers.BOTH && !entry.isLocal() && !(entry.key instanceof LocalKey);
        NearEntry kept =
            new NearEntry(entry, askedAt, inRedis ? askedAt + RECHECK : Long.MAX_VALUE);
        schedule(kept, askedAt);
        table.put(kept);
      }
      return true;
    }
  }

  /** As {@link #fill} for what Redis had, which a full near tier may turn away during a scan. */
  public void offer(Reservation reservation, Entry entry, long askedAt) {
    if (tiers != Tiers.SHARED && (entry.isLocal() || table.wants(entry))) {
      fill(reservation, entry, askedAt);
    }
  }

  /** As {@link #fill} if the present entry is as expected, and overtakes the other holders. */
  public boolean write(
      Reservation reservation, Entry entry, long now, Predicate<@Nullable Entry> expected) {
    synchronized (reservation) {
      if (!expected.test(table.get(reservation.key)) || !fill(reservation, entry, now)) {
        return false;
      }
      reservation.overtake();
    }
    reservations.remove(reservation.key, reservation);
    return true;
  }

  /** Fences the reads under way, and leaves the entry. */
  public void overtake(Object key) {
    Reservation reservation = reservations.get(key);
    if (reservation != null) {
      // Marked before it is removed, or a second invalidation could return with it unmarked.
      reservation.overtake();
      reservations.remove(key, reservation);
      reservation.wake(LeaseEnd.LOOK_AGAIN);
    }
  }

  public void invalidate(Object key) {
    overtake(key);
    table.remove(key);
  }

  public void leaseEnded(Object key, LeaseEnd how) {
    Reservation reservation = reservations.get(key);
    if (reservation != null) {
      reservation.wake(how);
    }
  }

  public int reservedKeys() {
    return reservations.size();
  }

  private void schedule(NearEntry entry, long readAt) {
    entry.touchedAt = readAt;
    entry.keepUntil = rules.keepUntil(entry, readAt);
    entry.quietUntil = Math.min(rules.quietUntil(entry, readAt), entry.recheckAt);
  }
}
