package dev.corral.testing;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;

/**
 * A primary, a replica and three sentinels, which take a server for dead after 3 s. Kill, freeze
 * and restart each through its {@link RedisServer}.
 */
public final class RedisSentinel implements AutoCloseable {
  /** The name under which the sentinels know the primary. */
  public static final String NAME = "main";

  private final List<RedisServer> servers = List.of(new RedisServer(), new RedisServer());
  private final List<RedisServer> sentinels =
      List.of(new RedisServer(), new RedisServer(), new RedisServer());
  private final boolean proxied;

  private RedisSentinel(boolean proxied, List<String> serverArgs, List<String> sentinelArgs) {
    this.proxied = proxied;
    try {
      for (RedisServer server : servers) {
        String settings = "replica-announce-port " + announcedPort(server);
        if (!server.equals(servers.get(0))) {
          settings += "\nreplicaof " + address(servers.get(0));
        }
        server.boot(false, settings, serverArgs.toArray(String[]::new));
      }
      Wait.until("the replica is in step", servers.get(1)::isSyncedReplica);
      for (RedisServer sentinel : sentinels) {
        sentinel.boot(true, settingsOf(sentinel), sentinelArgs.toArray(String[]::new));
      }
      awaitHealthy();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Starts a group. The primary and the replica get the arguments, the sentinels none. */
  public static RedisSentinel start(String... serverArgs) {
    return start(List.of(serverArgs), List.of());
  }

  /** Starts a group whose sentinels have arguments too: a password of their own, or TLS. */
  public static RedisSentinel start(List<String> serverArgs, List<String> sentinelArgs) {
    return new RedisSentinel(false, serverArgs, sentinelArgs);
  }

  /** Starts a group in which both servers are known by their {@link RedisServer#proxy()}. */
  public static RedisSentinel startProxied(String... serverArgs) {
    return new RedisSentinel(true, List.of(serverArgs), List.of());
  }

  /** Tells a sentinel of all the others, which is quicker than discovery. */
  private String settingsOf(RedisServer sentinel) {
    List<String> lines = new ArrayList<>();
    lines.add("myid " + id(sentinel));
    lines.add("monitor " + NAME + " " + address(servers.get(0)) + " 2");
    lines.add("known-replica " + NAME + " " + address(servers.get(1)));
    // Near their ping period of a second, they take a new primary for dead and split the brain.
    lines.add("down-after-milliseconds " + NAME + " 3000");
    lines.add("failover-timeout " + NAME + " 2000");
    lines.add("auth-user " + NAME + " " + RedisServer.ADMIN);
    lines.add("auth-pass " + NAME + " " + RedisServer.ADMIN_PASSWORD);
    lines.add("sentinel-user " + RedisServer.ADMIN);
    lines.add("sentinel-pass " + RedisServer.ADMIN_PASSWORD);
    for (RedisServer other : sentinels) {
      if (!other.equals(sentinel)) {
        lines.add(
            "known-sentinel %s %s %d %s".formatted(NAME, Ports.HOST, other.port(), id(other)));
      }
    }
    return lines.stream().map(line -> "sentinel " + line + "\n").collect(joining());
  }

  private static String id(RedisServer sentinel) {
    return "%040d".formatted(sentinel.port());
  }

  /** The group's URL, without credentials. */
  public String url() {
    return url("");
  }

  /** The group's URL, with the servers' {@code "user:password"} or {@code ":password"}. */
  public String url(String credentials) {
    return (sentinels.get(0).usesTls() ? "rediss-sentinel://" : "redis-sentinel://")
        + (credentials.isEmpty() ? "" : credentials + "@")
        + sentinels.stream().map(s -> Ports.HOST + ":" + s.port()).collect(joining(","))
        + "?sentinelMasterId="
        + NAME;
  }

  /** The two data servers, in the order primary, replica that they started in. */
  public List<RedisServer> servers() {
    return servers;
  }

  /** The three sentinels. */
  public List<RedisServer> sentinels() {
    return sentinels;
  }

  /** The server that the sentinels name as primary, which may be dead. */
  public RedisServer primary() {
    return primarySeenBy(runningSentinels().get(0));
  }

  /** The other server. */
  public RedisServer replica() {
    return other(primary());
  }

  /**
   * Has the sentinels promote the replica, and returns it once they all name it. Kill or freeze the
   * primary first for a crash. One that still runs takes writes until the sentinels demote it, some
   * ten seconds later, or {@link #awaitHealthy} does.
   */
  public RedisServer failover() {
    RedisServer promoted = replica();
    RedisServer leader = runningSentinels().get(0);
    Wait.until(
        "the sentinels promote " + promoted,
        () ->
            primarySeenBy(leader).equals(promoted)
                || leader.text("SENTINEL", "FAILOVER", NAME).isEmpty());
    Wait.until("all sentinels name " + promoted, () -> allName(promoted));
    return promoted;
  }

  /**
   * Waits until both servers, which must be running, are ready for another failover. It demotes a
   * former primary as the sentinels would, without their wait.
   */
  public void awaitHealthy() {
    Wait.until(
        "the Sentinel group is healthy",
        () -> {
          RedisServer primary = primary();
          if (!allName(primary) || !primary.isPrimary() || !sentinelsSay("MASTER", "master")) {
            return false;
          }
          RedisServer replica = other(primary);
          if (replica.isPrimary()) {
            replica.call("REPLICAOF", Ports.HOST, "" + announcedPort(primary));
            replica.call("CONFIG", "REWRITE");
            replica.call("CLIENT", "KILL", "TYPE", "normal");
            replica.call("CLIENT", "KILL", "TYPE", "pubsub");
          }
          return replica.isSyncedReplica() && sentinelsSay("REPLICAS", "slave");
        });
  }

  /** Whether every sentinel gives the server this flag alone, so neither down nor failing over. */
  private boolean sentinelsSay(String subject, String flag) {
    return runningSentinels().stream()
        .allMatch(s -> s.text("SENTINEL", subject, NAME).contains("flags, " + flag + ", "));
  }

  private boolean allName(RedisServer primary) {
    return runningSentinels().stream().allMatch(s -> primarySeenBy(s).equals(primary));
  }

  private RedisServer primarySeenBy(RedisServer sentinel) {
    int port = Integer.parseInt(sentinel.list("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME).get(1));
    return servers.get(announcedPort(servers.get(0)) == port ? 0 : 1);
  }

  private RedisServer other(RedisServer server) {
    return servers.get(1 - servers.indexOf(server));
  }

  private List<RedisServer> runningSentinels() {
    return sentinels.stream().filter(RedisServer::isRunning).toList();
  }

  private String address(RedisServer server) {
    return Ports.HOST + " " + announcedPort(server);
  }

  private int announcedPort(RedisServer server) {
    return proxied ? server.proxy().port() : server.port();
  }

  @Override
  public void close() {
    sentinels.forEach(RedisServer::close);
    servers.forEach(RedisServer::close);
  }
}
