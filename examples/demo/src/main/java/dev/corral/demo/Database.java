package dev.corral.demo;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The shop's H2 database, behind a small connection pool. It counts the lookups that it gets. */
final class Database implements AutoCloseable {
  static final int PRODUCTS = 10_000;
  static final int CONNECTIONS = 8;

  private final HikariDataSource pool = new HikariDataSource();
  private final AtomicLong queries = new AtomicLong();
  private final AtomicInteger running = new AtomicInteger();
  private final AtomicInteger peak = new AtomicInteger();

  Database() throws SQLException {
    pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
    pool.setMaximumPoolSize(CONNECTIONS);
    try (var connection = pool.getConnection();
        var statement = connection.createStatement()) {
      statement.execute("CREATE ALIAS PAUSE FOR 'java.lang.Thread.sleep(long)'");
      statement.execute("CREATE TABLE product (id BIGINT PRIMARY KEY, name VARCHAR, price INT)");
      statement.execute(
          "INSERT INTO product SELECT x, 'Product ' || x, 99 + MOD(x * 37, 9900)"
              + (" FROM SYSTEM_RANGE(1, " + PRODUCTS + ")"));
    }
  }

  /** Looks a product up. An embedded database is too quick to show harm, so it pauses first. */
  @Nullable Product find(long id, Duration cost) {
    queries.incrementAndGet();
    peak.accumulateAndGet(running.incrementAndGet(), Math::max);
    try {
      return select(id, id, cost).stream().findFirst().orElse(null);
    } finally {
      running.decrementAndGet();
    }
  }

  /** The first products, in one query that is not counted: it serves to set a scene up. */
  List<Product> first(int count) {
    return select(1, count, Duration.ZERO);
  }

  private List<Product> select(long from, long to, Duration cost) {
    try (var connection = pool.getConnection();
        var pause = connection.prepareStatement("CALL PAUSE(?)");
        var query = connection.prepareStatement("SELECT * FROM product WHERE id BETWEEN ? AND ?")) {
      pause.setLong(1, cost.toMillis());
      pause.execute();
      query.setLong(1, from);
      query.setLong(2, to);
      List<Product> products = new ArrayList<>();
      try (var rows = query.executeQuery()) {
        while (rows.next()) {
          products.add(new Product(rows.getLong(1), rows.getString(2), rows.getInt(3)));
        }
      }
      return products;
    } catch (SQLException e) {
      throw new IllegalStateException("The demo's database failed", e);
    }
  }

  void resetCounts() {
    queries.set(0);
    peak.set(0);
  }

  long queries() {
    return queries.get();
  }

  /** The most lookups that were running or waiting for a connection at one time. */
  int peakConcurrentQueries() {
    return peak.get();
  }

  @Override
  public void close() {
    pool.close();
  }
}
