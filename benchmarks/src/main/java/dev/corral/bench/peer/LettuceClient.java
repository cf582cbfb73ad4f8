package dev.corral.bench.peer;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.codec.StringCodec;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/**
 * The floor: one shared connection to each primary, {@code GET}, {@code SET} and Jackson, with no
 * protection.
 */
final class LettuceClient<K, V> implements Client<K, V> {
  private final AbstractRedisClient client;
  private final StatefulConnection<String, byte[]> connection;
  private final RedisClusterCommands<String, byte[]> redis;
  private final ObjectReader reader;
  private final ObjectWriter writer;
  private final Function<K, V> loader;

  LettuceClient(Setup<K, V> setup) {
    RedisCodec<String, byte[]> codec = RedisCodec.of(StringCodec.UTF8, ByteArrayCodec.INSTANCE);
    RedisClient plain = RedisClient.create(setup.url());
    var server = plain.connect(codec);
    if (server.sync().info("cluster").contains("cluster_enabled:1")) {
      plain.shutdown();
      RedisClusterClient cluster = RedisClusterClient.create(setup.url());
      client = cluster;
      var nodes = cluster.connect(codec);
      connection = nodes;
      redis = nodes.sync();
    } else {
      client = plain;
      connection = server;
      redis = server.sync();
    }
    reader = JsonMapper.shared().readerFor(setup.valueType());
    writer = JsonMapper.shared().writerFor(setup.valueType());
    loader = setup.loader();
  }

  private String name(K key) {
    return Setup.CACHE + ":" + key;
  }

  @Override
  public V get(K key) {
    byte[] json = redis.get(name(key));
    if (json != null) {
      return reader.readValue(json);
    }
    V value = loader.apply(key);
    add(key, value);
    return value;
  }

  @Override
  public Map<K, V> getAll(Set<K> keys) {
    Iterator<KeyValue<String, byte[]>> replies =
        redis.mget(keys.stream().map(this::name).toArray(String[]::new)).iterator();
    Map<K, V> values = new LinkedHashMap<>();
    for (K key : keys) {
      values.put(key, reader.readValue(replies.next().getValue()));
    }
    return values;
  }

  @Override
  public void add(K key, V value) {
    redis.set(name(key), writer.writeValueAsBytes(value), SetArgs.Builder.px(Setup.TTL));
  }

  @Override
  public void evict(K key) {
    redis.del(name(key));
  }

  @Override
  public void close() {
    connection.close();
    client.shutdown();
  }
}
