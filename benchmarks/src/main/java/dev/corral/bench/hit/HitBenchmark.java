package dev.corral.bench.hit;

import static java.util.Objects.requireNonNull;

import dev.corral.bench.load.Driver;
import dev.corral.bench.load.RedisInfo;
import dev.corral.bench.peer.Client;
import dev.corral.bench.peer.Contender;
import dev.corral.bench.peer.Product;
import dev.corral.bench.peer.ProductBean;
import dev.corral.bench.peer.Setup;
import dev.corral.testing.RedisServer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One hit in the process. A fork runs one contender, so the JIT sees through the indirection. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init")
public class HitBenchmark {
  private static final int FEWEST_READS = 16_384;

  /** Heartbeats read a key or two a second. A near tier that leaks would read far more. */
  private static final int IDLE_LOOKUPS = 100;

  /** What is read, and how. */
  public enum Work {
    LONG_KEY,
    STRING_KEY,
    MUTABLE_BEAN,
    ANNOTATION,
    ANNOTATION_PROPERTY,
    ANNOTATION_TWO_ARGUMENTS
  }

  /** A thread's place in the sequence of reads. */
  @State(Scope.Thread)
  public static class Cursor {
    int next = ThreadLocalRandom.current().nextInt();
  }

  @Param public Contender contender;
  @Param public Work work;

  @Param("1024")
  public int keys;

  /**
   * Whether a collection packs the entries. Hits allocate nothing, so none would come by itself.
   */
  @Param("true")
  public boolean collected;

  private Object[] reads;
  private final AtomicLong loads = new AtomicLong();
  private RedisServer redis;
  private AutoCloseable node;
  private Function<Object, Object> read;
  private long lookupsBefore;

  @org.openjdk.jmh.annotations.Setup
  public void fill() {
    redis = RedisServer.start();
    switch (work) {
      case LONG_KEY -> open(Long.class, Product.class, Product::of);
      case STRING_KEY ->
          open(String.class, Product.class, key -> Product.of(Long.parseLong(key.substring(4))));
      case MUTABLE_BEAN -> open(Long.class, ProductBean.class, ProductBean::of);
      case ANNOTATION -> {
        Annotated.Catalog catalog = openCatalog();
        read = key -> catalog.find((Long) key);
      }
      case ANNOTATION_PROPERTY -> {
        Annotated.Catalog catalog = openCatalog();
        read = key -> catalog.findFor((Annotated.Item) key);
      }
      case ANNOTATION_TWO_ARGUMENTS -> {
        Annotated.Catalog catalog = openCatalog();
        read = key -> catalog.findIn("north", (Long) key);
      }
    }
    Driver.each(16, keys, i -> requireNonNull(read.apply(key(i))));
    // Equal to the stored keys but not the same objects, as in an application.
    var random = new Random(1);
    reads = new Object[Math.max(FEWEST_READS, 4 * Integer.highestOneBit(keys))];
    Arrays.setAll(reads, i -> key(random.nextInt(keys)));
    Arrays.stream(reads).forEach(key -> requireNonNull(read.apply(key)));
    if (work == Work.MUTABLE_BEAN && contender == Contender.CORRAL) {
      ((ProductBean) read.apply(reads[0])).getLabels().clear();
      if (((ProductBean) read.apply(reads[0])).getLabels().isEmpty()) {
        throw new IllegalStateException("Corral did not copy the bean");
      }
    }
    if (collected) {
      System.gc();
    }
    lookupsBefore = RedisInfo.of(redis).lookups();
  }

  private Object key(long index) {
    long id = 10_000 + index;
    return switch (work) {
      case STRING_KEY -> "SKU-" + id;
      case ANNOTATION_PROPERTY -> new Annotated.Item(id);
      default -> Long.valueOf(id);
    };
  }

  private Annotated.Catalog openCatalog() {
    var application = new Annotated(contender, redis, counted(Product::of));
    node = application;
    return application.catalog();
  }

  private <K, V> void open(Class<K> keyType, Class<V> valueType, Function<K, V> loader) {
    // Many keys fill four fifths of a cache, since a policy does less in one that is nearly empty.
    int room = keys < Setup.ROOMY / 10 ? Setup.ROOMY : keys / 4 * 5;
    Client<K, V> client =
        contender.open(new Setup<>(redis.url(), null, keyType, valueType, room, counted(loader)));
    @SuppressWarnings("unchecked")
    var untyped = (Client<Object, Object>) client;
    node = client;
    read = untyped::get;
  }

  private <K, V> Function<K, V> counted(Function<K, V> loader) {
    return key -> {
      loads.incrementAndGet();
      return loader.apply(key);
    };
  }

  @Benchmark
  public Object hit(Cursor cursor) {
    return read.apply(reads[cursor.next++ & (reads.length - 1)]);
  }

  @TearDown
  public void checkAndClose() throws Exception {
    long lookups = RedisInfo.of(redis).lookups() - lookupsBefore;
    node.close();
    redis.close();
    if (loads.get() != keys || lookups > IDLE_LOOKUPS) {
      throw new IllegalStateException(
          "Not all were near hits: %s loads for %s keys, and %s lookups in Redis"
              .formatted(loads, keys, lookups));
    }
  }
}
