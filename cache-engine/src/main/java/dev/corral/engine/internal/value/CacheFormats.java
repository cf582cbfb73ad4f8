package dev.corral.engine.internal.value;

import dev.corral.CacheSpec;
import dev.corral.Codec;
import dev.corral.Tiers;
import dev.corral.engine.internal.value.admission.ClassAllowList;
import dev.corral.engine.internal.value.graph.ValueRules;
import dev.corral.engine.internal.value.model.DeclaredType;
import dev.corral.engine.internal.value.model.ValueLimits;
import dev.corral.engine.internal.value.types.TypeAdapters;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One cache's settings for values, and the formats of the types that it has been asked for. */
final class CacheFormats implements ValueFormats {
  final String name;
  final TypeAdapters adapters;
  final ClassAllowList allowList;
  final ValueLimits limits;
  final boolean share;
  final boolean remote;
  final ValueRules rules;

  /** Whether the values would go to Redis if there were one. */
  final boolean wantsRemote;

  private final @Nullable Codec codec;
  private final Map<Type, DeclaredFormat> byType = new ConcurrentHashMap<>();
  private final Map<Long, DeclaredFormat> byFingerprint = new ConcurrentHashMap<>();

  // Finding a lambda's host is a call into the JVM, and most caches have one loader.
  private volatile @Nullable Class<?> lastLoader;

  CacheFormats(
      CacheSpec<?, ?> spec, boolean remote, TypeAdapters adapters, ClassAllowList allowList) {
    this.name = spec.name();
    this.adapters = adapters;
    this.allowList = allowList;
    this.limits = ValueLimits.of(spec.maxValueSize());
    this.share = spec.shareValues();
    this.remote = remote;
    this.rules = new ValueRules(adapters, limits, spec.dropTransientFields());
    this.wantsRemote = spec.tiers() != Tiers.NEAR;
    this.codec = spec.codec();
  }

  @Override
  public ValueFormat of(Type javaType) {
    DeclaredFormat format = byType.get(javaType);
    if (format == null) {
      DeclaredType declared = adapters.types.of(javaType);
      declared = declared.primitive ? adapters.types.of(declared.raw) : declared;
      allowList.declare(declared);
      DeclaredFormat fresh =
          codec == null
              ? new JsonFormat(this, declared)
              : new CustomFormat(this, declared, codec, javaType);
      // Types that resolve alike, as List<? extends User> and List<User> do, share a format.
      DeclaredFormat twin = byFingerprint.putIfAbsent(fresh.fingerprint(), fresh);
      format = twin != null && twin.declared == declared ? twin : fresh;
      byType.put(javaType, format);
    }
    return format;
  }

  @Override
  public void noteLoader(Class<?> loader) {
    if (loader != lastLoader) {
      adapters.noteConstantsOf(
          loader.isHidden() || loader.isAnonymousClass() ? loader.getNestHost() : loader);
      lastLoader = loader;
    }
  }

  @Nullable DeclaredFormat byFingerprint(long fingerprint) {
    return byFingerprint.get(fingerprint);
  }
}
