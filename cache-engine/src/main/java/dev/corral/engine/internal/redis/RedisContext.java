package dev.corral.engine.internal.redis;

import dev.corral.engine.internal.store.Names;
import dev.corral.engine.internal.support.Randoms;
import dev.corral.engine.internal.support.Time;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * What the parts of this package share.
 *
 * @param prefix what precedes every key and channel
 * @param node this manager's random name
 * @param latency takes the nanoseconds that each write waited for its replies
 */
record RedisContext(
    RedisConnector client,
    InvalidationLog invalidations,
    Time time,
    String prefix,
    String node,
    Duration timeout,
    Duration maxStaleness,
    LongConsumer latency) {

  String channel() {
    return prefix + "#events";
  }

  /** What a subscriber's own channel begins with, and in release 0.1.0 all of its name. */
  String echoChannel(String subscriber) {
    return prefix + "#echo:" + subscriber;
  }

  /** It has the slot of the namespace's channel, so that a sharded service keeps both in order. */
  String channelOf(String subscriber) {
    return echoChannel(subscriber) + ":{" + channel() + "}";
  }

  /** A key that nobody has used, in the slot of that one. */
  String spareKeyBeside(String key) {
    String id = HexFormat.of().toHexDigits(Randoms.next());
    return prefix + "#spare:" + id + ":" + key.substring(key.indexOf('{'), key.indexOf('}') + 1);
  }

  List<String> entryAndLease(String name) {
    String key = key(name);
    return List.of(key, key + Names.LEASE);
  }

  String key(String name) {
    return prefix + name;
  }
}
