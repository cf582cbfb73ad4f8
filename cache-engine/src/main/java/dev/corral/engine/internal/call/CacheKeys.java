package dev.corral.engine.internal.call;

import dev.corral.CacheSpec;
import dev.corral.Tiers;
import dev.corral.engine.internal.key.Keys;
import dev.corral.engine.internal.key.LocalKey;
import dev.corral.engine.internal.key.TextlessKey;
import dev.corral.engine.internal.store.Names;
import dev.corral.engine.internal.store.StoredEntry;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How one cache names its keys, and which tags they bear. */
public final class CacheKeys {
  /** The cache's name as it stands in keys and logs. */
  public final String cache;

  /** The tag that all of its entries bear. */
  public final String tag;

  public final TagsInUse tagsInUse = new TagsInUse();

  /** The tag that all of its {@link LocalKey}s bear. */
  public final String localTag;

  private final CacheSpec<?, ?> spec;
  private final List<String> ownTagOnly;
  private final @Nullable Function<Object, Set<String>> tagsOfKey;
  private final TextlessKeys textless;
  private volatile boolean renamedTexts;
  private volatile boolean scopes;

  /** Takes the tiers that the cache really has, which without Redis is the near one. */
  @SuppressWarnings("unchecked") // The typed caches pass only keys of the spec's type.
  public CacheKeys(CacheSpec<?, ?> spec, Tiers tiers) {
    this.spec = spec;
    cache = Names.cache(spec.name());
    tag = Names.cacheTag(cache);
    localTag = Names.groupTag(cache, "all");
    ownTagOnly = List.of(tag);
    textless = new TextlessKeys(cache, tiers);
    tagsOfKey = (Function<Object, Set<String>>) spec.tags();
  }

  public KeyCall call(CallOptions options, CallRunner runner, Object key) {
    return call(options, runner, key, identity(options, key));
  }

  public KeyCall call(CallOptions options, CallRunner runner, Object key, Object id) {
    if (options.scope() != null && !scopes) {
      scopes = true;
    }
    List<String> tags = tagsOf(options, key);
    if (id instanceof LocalKey local) {
      tags = Stream.concat(tags.stream(), Stream.of(localTag, groupTag(id))).toList();
      // In the group's Cluster slot, but apart from its other keys, which its loader may read.
      LocalKey held = textless.intern(local);
      return new KeyCall(
          options, runner, key, held, name(id) + System.identityHashCode(held), tags);
    }
    if (!(id instanceof TextlessKey) && Keys.isRenamed(id) && !renamedTexts) {
      renamedTexts = true;
    }
    return new KeyCall(options, runner, key, id, name(id), tags);
  }

  /** Whether this node has used a key that has a text, but {@link Keys#isRenamed a new one}. */
  public boolean hasRenamedTexts() {
    return renamedTexts;
  }

  /** Whether this node has used a key within a scope. */
  public boolean hasScopes() {
    return scopes;
  }

  public Object identity(CallOptions options, @Nullable Object key) {
    Object present = given(key);
    Object identity = Keys.identity(present);
    return scoped(
        options, identity instanceof TextlessKey none ? textless.admit(present, none) : identity);
  }

  /** As {@link #identity}, for a look-up that keeps nothing. */
  public Object probe(CallOptions options, @Nullable Object key) {
    return scoped(options, Keys.probe(given(key)));
  }

  private Object given(@Nullable Object key) {
    if (key == null) {
      throw invalid("the key is null. Check for null before the call");
    }
    return key;
  }

  private static Object scoped(CallOptions options, Object identity) {
    String scope = options.scope();
    return scope == null ? identity : Keys.scoped(scope, identity);
  }

  public String name(Object id) {
    return Names.entry(cache, Keys.text(id));
  }

  /** The names of all the tags that the key's entry must bear, the cache's own first. */
  public List<String> tagsOf(CallOptions options, Object key) {
    boolean scoped = options.scope() != null;
    if (tagsOfKey == null && options.tags().isEmpty() && !scoped) {
      return ownTagOnly;
    }
    Set<String> names = new LinkedHashSet<>(List.of(tag, Names.ALL_TAGS));
    names.addAll(options.tags());
    names.add(clearTag(options));
    if (tagsOfKey != null) {
      Set<String> own = tagsOfKey.apply(key);
      if (own == null) {
        throw invalid("the tags function returned null. Return an empty set instead");
      }
      own.forEach(each -> names.add(Names.tag(each)));
    }
    if (names.size() - (scoped ? 3 : 2) > StoredEntry.MAX_USER_TAGS) {
      throw invalid(
          "a key has more than " + StoredEntry.MAX_USER_TAGS + " tags. Use fewer, broader ones");
    }
    if (names.size() == 2) {
      return ownTagOnly;
    }
    tagsInUse.note(names);
    return List.copyOf(names);
  }

  /** The tag that a clear evicts. */
  public String clearTag(CallOptions options) {
    return clearTag(options.scope());
  }

  public String clearTag(@Nullable String scope) {
    return scope == null ? tag : Names.scopeTag(cache, scope);
  }

  /** The tag of a {@link LocalKey}'s group, given the key or the group. */
  public String groupTag(Object id) {
    return Names.groupTag(cache, Keys.text(id));
  }

  private IllegalArgumentException invalid(String problem) {
    return new IllegalArgumentException("Cache '" + spec.name() + "': " + problem + ".");
  }
}
