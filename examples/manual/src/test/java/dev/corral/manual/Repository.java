package dev.corral.manual;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The manual's database: products 1 to 10,000, and a count of the queries made. */
final class Repository {
  static final int PRODUCTS = 10_000;

  private final Map<Long, Product> rows = new ConcurrentHashMap<>();
  private final AtomicInteger queries = new AtomicInteger();
  private volatile CompletableFuture<Void> answer = CompletableFuture.completedFuture(null);

  Repository() {
    LongStream.rangeClosed(1, PRODUCTS).forEach(id -> save(new Product(id, "Product " + id)));
  }

  Product find(long id) {
    Product row = rows.get(id);
    query();
    return row;
  }

  Map<Long, Product> findAll(Collection<Long> ids) {
    query();
    return ids.stream().filter(rows::containsKey).collect(Collectors.toMap(id -> id, rows::get));
  }

  Stream<Long> ids() {
    return rows.keySet().stream().sorted();
  }

  void save(Product product) {
    rows.put(product.id(), product);
  }

  int queries() {
    return queries.get();
  }

  /** From now on, queries have read their rows but do not answer until {@link #resume}. */
  void stall() {
    answer = new CompletableFuture<>();
  }

  void resume() {
    answer.complete(null);
  }

  /** From now on, queries throw. */
  void fail() {
    answer = CompletableFuture.failedFuture(new IllegalStateException("The database is down"));
  }

  private void query() {
    queries.incrementAndGet();
    answer.join();
  }
}
