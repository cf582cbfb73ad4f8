package dev.corral.engine.internal.redis;

import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The requests that go out in one write. Most keep their order. Behind them go the scripts of
 * misses, which leases make safe at any moment, and then the reads, since a later read is never
 * less fresh. Each of those kinds can then be one command.
 */
final class Batch {
  private static final int MOST = 256;

  final List<Request> requests = new ArrayList<>();
  final long sentAt;

  private final Dialect dialect;
  private final Map<MergedScript, List<Request>> scripts = new EnumMap<>(MergedScript.class);
  private final Map<String, List<Request>> reads = new LinkedHashMap<>();
  private final List<Request> last = new ArrayList<>(0);
  private int weight;

  Batch(Dialect dialect, long sentAt) {
    this.dialect = dialect;
    this.sentAt = sentAt;
  }

  /** Returns whether the request is a command of its own, to be sent in its turn. */
  boolean add(Request request) {
    requests.add(request);
    request.sentAt = sentAt;
    weight += request.weight();
    if (request.asking) {
      return true;
    }
    if (request.last) {
      last.add(request);
      return false;
    }
    if (request.command == CommandType.GET) {
      reads.computeIfAbsent(request.name, name -> new ArrayList<>(1)).add(request);
      return false;
    }
    if (request.mergesInto != null
        && !request.whole
        && dialect.mergesScripts()
        && dialect.mergesReads()) {
      scripts.computeIfAbsent(request.mergesInto, script -> new ArrayList<>()).add(request);
      return false;
    }
    return true;
  }

  boolean isFull() {
    return weight >= MOST;
  }

  /** How many plain requests it counts as. */
  int weight() {
    return weight;
  }

  /** For each script, the requests that may share it. */
  Map<MergedScript, List<Request>> scripts() {
    return scripts;
  }

  /** The requests that are to follow all others. */
  List<Request> last() {
    return last;
  }

  /** For each key, the requests that read it. */
  Collection<List<Request>> reads() {
    return reads.values();
  }
}
