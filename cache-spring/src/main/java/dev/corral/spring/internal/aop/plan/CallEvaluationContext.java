package dev.corral.spring.internal.aop.plan;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.BeanResolver;
import org.springframework.expression.ConstructorResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.IndexAccessor;
import org.springframework.expression.MethodResolver;
import org.springframework.expression.OperatorOverloader;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypeComparator;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.TypedValue;

/**
 * One evaluation's root and variables, over a context that all share. Spring's own for a method
 * copies that context and names each argument anew, which costs several times the rest of a hit.
 */
abstract class CallEvaluationContext implements EvaluationContext {
  private final EvaluationContext shared;
  private final TypedValue root;
  private @Nullable Map<String, @Nullable Object> assigned;

  CallEvaluationContext(EvaluationContext shared, Object root) {
    this.shared = shared;
    this.root = new TypedValue(root);
  }

  /** The value of a variable that the expression has not assigned. */
  abstract @Nullable Object given(String name);

  @Override
  public @Nullable Object lookupVariable(String name) {
    return assigned != null && assigned.containsKey(name) ? assigned.get(name) : given(name);
  }

  @Override
  public void setVariable(String name, @Nullable Object value) {
    if (assigned == null) {
      assigned = new HashMap<>();
    }
    assigned.put(name, value);
  }

  @Override
  public TypedValue getRootObject() {
    return root;
  }

  @Override
  public List<PropertyAccessor> getPropertyAccessors() {
    return shared.getPropertyAccessors();
  }

  @Override
  public List<IndexAccessor> getIndexAccessors() {
    return shared.getIndexAccessors();
  }

  @Override
  public List<ConstructorResolver> getConstructorResolvers() {
    return shared.getConstructorResolvers();
  }

  @Override
  public List<MethodResolver> getMethodResolvers() {
    return shared.getMethodResolvers();
  }

  @Override
  public @Nullable BeanResolver getBeanResolver() {
    return shared.getBeanResolver();
  }

  @Override
  public TypeLocator getTypeLocator() {
    return shared.getTypeLocator();
  }

  @Override
  public TypeConverter getTypeConverter() {
    return shared.getTypeConverter();
  }

  @Override
  public TypeComparator getTypeComparator() {
    return shared.getTypeComparator();
  }

  @Override
  public OperatorOverloader getOperatorOverloader() {
    return shared.getOperatorOverloader();
  }
}
