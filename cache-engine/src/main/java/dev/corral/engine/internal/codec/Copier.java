package dev.corral.engine.internal.codec;

import static java.util.Objects.requireNonNull;

import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Copies one object graph, keeping its cycles and the objects that occur twice. */
final class Copier extends Assembly {
  /** Marks an object that cannot exist before its parts do. */
  private static final Object UNBUILT = new Object();

  /** Null if the graph is known to be a tree. */
  private final @Nullable IdentityHashMap<Object, Object> copies;

  private @Nullable IdentityHashMap<Object, Object> standIns;

  /** Roughly the size that the graph would have as a payload. */
  long size;

  private Copier(Shapes shapes, Limits limits, boolean checking, boolean tree) {
    super(shapes, limits, checking);
    copies = tree ? null : new IdentityHashMap<>(8);
  }

  /** For a caller's value, which may hold anything. */
  static Copier checking(Shapes shapes, Limits limits) {
    return new Copier(shapes, limits, true, false);
  }

  /** For a graph that the cache itself has built. */
  static Copier trusting(Shapes shapes, boolean tree) {
    return new Copier(shapes, Limits.NONE, false, tree);
  }

  Object run(Object root) {
    Object copy = requireNonNull(copy(root));
    finish();
    return copy;
  }

  @Nullable Object copy(@Nullable Object value) {
    if (value == null || (!checking && value instanceof String)) {
      return value;
    }
    Shape shape = shapes.of(value.getClass());
    if (shape instanceof Shape.Composite composite) {
      return copyComposite(composite, value);
    } else if (shape instanceof Shape.StandIn standIn) {
      standIns = standIns == null ? new IdentityHashMap<>() : standIns;
      return copy(standIns.computeIfAbsent(value, standIn.plain));
    } else if (shape instanceof Shape.Refused refused) {
      throw refused.refusal();
    }
    if (checking) {
      count(shape, value);
      size += shape.payloadSize(value);
    }
    return shape instanceof Shape.Leaf leaf ? leaf.copy(value) : value;
  }

  private Object copyComposite(Shape.Composite shape, Object value) {
    if (shape instanceof BeanShape bean) {
      if (checking
          ? bean.constantName(value) != null
          : bean.immutable && bean.heads == bean.fixed) {
        return value;
      } else if (copies == null && bean.stride == 0 && !bean.immutable) {
        return bean.copyDirectly(value, this);
      }
    }
    Object earlier = copies == null ? null : copies.get(value);
    if (earlier == UNBUILT) {
      throw new Refusal(
          "points back at the "
              + shape.type.getTypeName()
              + " that holds it, which cannot be built before its contents",
          "Make that holder an ordinary class or a mutable collection, or mark the field transient");
    } else if (earlier != null) {
      repeats++;
      return earlier;
    }
    if (checking) {
      Limits.checkDepth(++depth);
      shape.check(value);
      size += 2;
    }
    Object[] parts = shape.parts(value);
    int repeatsBefore = repeats;
    boolean changed = copyParts(shape, parts, 0, shape.heads);
    Object opened = shape.openLike(value, parts);
    // Empty immutable collections are shared all over, and would make every graph look tangled.
    boolean tracked = copies != null && !(shape.immutable && parts.length == 0);
    remember(tracked, value, opened == null ? UNBUILT : opened);
    changed |= copyParts(shape, parts, shape.heads, parts.length);
    boolean tangled = repeats != repeatsBefore;
    boolean reusable = !checking && shape.immutable && !changed && !tangled;
    Object copy = reusable ? value : close(shape, opened, parts, tangled);
    remember(tracked && copy != opened, value, copy);
    depth--;
    return copy;
  }

  private void remember(boolean wanted, Object value, Object copy) {
    if (wanted && copies != null) {
      copies.put(value, copy);
    }
  }

  private boolean copyParts(Shape.Composite shape, Object[] parts, int from, int to) {
    boolean changed = false;
    for (int i = from; i < to; i++) {
      Object part = parts[i];
      if (checking && shape.isPrimitive(i)) {
        size += 4;
        continue;
      }
      try {
        parts[i] = copy(part);
      } catch (RuntimeException e) {
        throw Refusal.of(e).under(shape.step(i));
      }
      changed |= parts[i] != part;
    }
    return changed;
  }
}
