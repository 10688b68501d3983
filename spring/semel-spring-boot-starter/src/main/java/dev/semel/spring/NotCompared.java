package dev.semel.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a field, a record component or a parameter of an {@link Idempotent} method that is not part of the request,
 * such as a time of receipt that the server fills in. A retry that differs only there gets the first call's result.
 *
 * <p>In a result, it marks a field that a replay may lack.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER})
public @interface NotCompared {}
