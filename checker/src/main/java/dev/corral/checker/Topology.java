package dev.corral.checker;

/** The ways to run Redis. */
enum Topology {
  STANDALONE(3),
  SENTINEL(3),
  CLUSTER(1);

  /** Its relative speed on one machine. Operations are shared out by it, so each runs as long. */
  final int pace;

  Topology(int pace) {
    this.pace = pace;
  }

  Deployment start() {
    return switch (this) {
      case STANDALONE -> new StandaloneDeployment();
      case SENTINEL -> new SentinelDeployment();
      case CLUSTER -> new ClusterDeployment();
    };
  }
}
