package dev.corral.shop.demo;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.hibernate.resource.jdbc.spi.StatementInspector;

/** Gives H2 the delays of a busy server: 20 ms a statement, and half a second for a report. */
public final class SlowDatabase implements StatementInspector {
  @Override
  public String inspect(String sql) {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(sql.contains("group by") ? 500 : 20));
    return sql;
  }
}
