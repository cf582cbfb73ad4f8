package dev.corral.engine.contract;

import dev.corral.Tiers;
import dev.corral.engine.rig.Servers;
import dev.corral.testing.RedisServer;
import java.util.List;

/** Where a contract test runs, and through which API. */
enum Setup {
  PROCESS(Tiers.BOTH, false),
  PROCESS_SHARED_ASYNC(Tiers.SHARED, true),
  REDIS(Tiers.BOTH, false),
  REDIS_ASYNC(Tiers.BOTH, true),
  REDIS_SHARED(Tiers.SHARED, false),
  REDIS_NEAR(Tiers.NEAR, false),
  CLUSTER(Tiers.BOTH, false),
  CLUSTER_SHARED_ASYNC(Tiers.SHARED, true);

  final Tiers tiers;
  final boolean async;

  Setup(Tiers tiers, boolean async) {
    this.tiers = tiers;
    this.async = async;
  }

  List<RedisServer> servers() {
    if (name().startsWith("PROCESS")) {
      return List.of();
    }
    return name().startsWith("REDIS")
        ? List.of(Servers.standalone())
        : Servers.cluster().primaries();
  }

  /** Whether values pass from node to node. Where they do not, one node plays every part. */
  boolean sharesValues() {
    return !name().startsWith("PROCESS") && tiers != Tiers.NEAR;
  }
}
