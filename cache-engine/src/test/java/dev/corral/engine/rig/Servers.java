package dev.corral.engine.rig;

import dev.corral.testing.RedisCluster;
import dev.corral.testing.RedisServer;

/** Servers that tests share, each under its own namespace. They end with the JVM. */
public final class Servers {
  private static RedisServer standalone;
  private static RedisCluster cluster;

  private Servers() {}

  public static synchronized RedisServer standalone() {
    if (standalone == null) {
      standalone = RedisServer.start();
    }
    return standalone;
  }

  public static synchronized RedisCluster cluster() {
    if (cluster == null) {
      cluster = RedisCluster.start();
    }
    return cluster;
  }
}
