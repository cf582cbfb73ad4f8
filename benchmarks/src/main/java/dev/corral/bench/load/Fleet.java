package dev.corral.bench.load;

import dev.corral.bench.peer.Client;
import dev.corral.bench.peer.Contender;
import dev.corral.bench.peer.Product;
import dev.corral.bench.peer.Setup;
import dev.corral.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** The nodes of one contender, on a Redis of their own, so that its counters are theirs alone. */
final class Fleet implements AutoCloseable {
  private final Route.Servers servers;
  private final LongAdder loads = new LongAdder();
  private final List<Client<Long, Product>> nodes = new ArrayList<>();
  private final Contender contender;
  private final Setup<Long, Product> setup;

  Fleet(
      Contender contender, Route route, int size, int nearEntries, Function<Long, Product> source) {
    this.contender = contender;
    servers = route.start();
    setup =
        Setup.products(
            servers.url(),
            nearEntries,
            key -> {
              loads.increment();
              return source.apply(key);
            });
    while (nodes.size() < size) {
      join();
    }
  }

  /** Adds a node, whose near tier is empty. */
  Client<Long, Product> join() {
    Client<Long, Product> node = contender.open(setup);
    nodes.add(node);
    return node;
  }

  Client<Long, Product> node(long turn) {
    return nodes.get((int) (turn % nodes.size()));
  }

  /** The only server, or a Cluster's first primary. */
  RedisServer redis() {
    return servers.primaries().get(0);
  }

  RedisInfo info() {
    return RedisInfo.of(servers.primaries());
  }

  long loads() {
    return loads.sum();
  }

  /** Caches the keys from zero up to {@code count}. */
  void fill(int count) {
    Driver.each(Driver.THREADS, count, key -> node(0).add(key, Product.of(key)));
  }

  /** Reads a key, and refuses any value but its own. */
  Product read(long turn, long key) {
    Product product = node(turn).get(key);
    if (product.id() != key) {
      throw new IllegalStateException(
          contender + " gave product " + product.id() + " for key " + key);
    }
    return product;
  }

  @Override
  public void close() {
    nodes.forEach(Client::close);
    servers.stop().run();
  }
}
