package dev.corral.shop;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.hibernate.resource.jdbc.spi.StatementInspector;

/** Sees each SQL statement of every shop in this JVM, just before it runs. */
public final class Statements implements StatementInspector {
  static final Queue<String> seen = new ConcurrentLinkedQueue<>();

  /** May hold a statement up, or fail it. */
  static volatile Consumer<String> before = sql -> {};

  static void reset() {
    before = sql -> {};
    seen.clear();
  }

  @Override
  public String inspect(String sql) {
    seen.add(sql);
    before.accept(sql);
    return sql;
  }
}
