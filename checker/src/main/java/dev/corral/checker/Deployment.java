package dev.corral.checker;

import dev.corral.testing.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A running Redis of some topology, each of whose servers is reached through its proxy. */
interface Deployment extends AutoCloseable {

  List<String> urls(String credentials);

  /** Every server that holds data. */
  List<RedisServer> servers();

  List<RedisServer> primaries();

  /** The faults peculiar to this topology, by name. Each returns with Redis serving again. */
  Map<String, Consumer<Nemesis>> faults();

  /** Brings dead servers back, and waits until the deployment can take another fault. */
  void repair();

  @Override
  void close();

  default void restartDead() {
    servers().stream().filter(server -> !server.isRunning()).forEach(RedisServer::restart);
  }
}
