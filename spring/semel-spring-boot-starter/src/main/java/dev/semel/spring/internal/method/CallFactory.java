package dev.semel.spring.internal.method;

import dev.semel.Call;
import dev.semel.spring.Idempotent;
import dev.semel.spring.UnusableKeyException;
import dev.semel.spring.internal.Libraries;
import dev.semel.spring.internal.declaration.KeyExpression;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.declaration.MethodExpressions;
import dev.semel.spring.internal.fingerprint.MethodFingerprint;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.scheduling.annotation.Async;

/** Reads a {@link Call} from the arguments of one method. */
final class CallFactory {
    private final MethodDeclaration declaration;
    private final MethodExpressions expressions;
    private final SpelExpression key;
    private final @Nullable SpelExpression caller;
    private final @Nullable SpelExpression reference;
    private final MethodFingerprint fingerprint;
    private final CallerBinder callers;

    CallFactory(MethodDeclaration declaration, SemelBeans starter, BeanFactory beans) {
        Idempotent annotation = declaration.annotation();
        this.declaration = declaration;
        expressions = new MethodExpressions(declaration, beans);
        SpelExpression parsed = expressions.parse("key", annotation.key());
        if (parsed == null) {
            throw declaration.refusal("has no key. Give it one, such as key = \"#orderId\"");
        }
        key = parsed;
        caller = expressions.parse("caller", annotation.caller());
        reference = expressions.parse("reference", annotation.reference());
        fingerprint = MethodFingerprint.ofMethod(declaration, expressions);
        callers = starter.callers();
        if (key.getAST() instanceof Literal) {
            throw declaration.refusal("has a constant for a key, which every call would share. Use an argument");
        }
        if (caller == null && declaration.has(Async.class) && (Libraries.SPRING_SECURITY || Libraries.SERVLETS)) {
            throw declaration.refusal("is @Async, and its thread may not know the principal, so that users would share"
                    + " keys. Give it a caller, such as caller = \"#userId\"");
        }
        starter.semel().checkKeyScope(annotation.name(), keyScope());
    }

    /** Returns the call, or null if it has no key and may run without one. */
    @Nullable
    Call from(@Nullable Object[] arguments) {
        EvaluationContext context = expressions.bind(arguments);
        String text = KeyExpression.evaluate(key, context);
        if (text == null && declaration.annotation().keyOptional()) {
            return null;
        }
        Call keyOnly = callWithKey(text);
        Call call = keyOnly.payload(fingerprint.digest(arguments, context))
                .scheme(
                        MethodFingerprint.SCHEME,
                        older -> keyOnly.payload(fingerprint.scheme1Digest(arguments, context)));
        call = callers.identify(call, caller == null ? null : callerOf(caller, context), declaration);
        String referenceText = reference == null ? null : KeyExpression.evaluate(reference, context);
        return referenceText == null ? call : call.reference(referenceText);
    }

    /**
     * Returns the call with this key, to find its record. A wrong caller would find none, and a cancellation would then
     * be a lie, so this refuses to guess.
     *
     * @param comparesCredential whether the call must have the credential of the first one
     */
    Call withoutArguments(String text, @Nullable String named, @Nullable String tenant, boolean comparesCredential) {
        if (named != null && caller == null && comparesCredential) {
            throw new IllegalStateException(declaration + " has no caller expression, so its records answer only to"
                    + " their own caller. Ask on that caller's thread without naming them, or use semel.records()");
        }
        if (named == null && caller != null && caller.getExpressionString().contains("#")) {
            throw new IllegalStateException(declaration + " reads its caller from its arguments. Name the caller, as in"
                    + " calls.of(name, key).caller(userId)");
        }
        @Nullable Object[] none = new Object[declaration.method().getParameterCount()];
        String who = named == null && caller != null ? callerOf(caller, expressions.bind(none)) : named;
        Call keyOnly = callWithKey(text.isBlank() ? null : text);
        Call call = callers.identify(keyOnly.scheme(MethodFingerprint.SCHEME, older -> keyOnly), who, declaration);
        return tenant == null ? call : callers.inTenant(call, tenant);
    }

    /** Logs why a call's credential may have differed. */
    void explainRefusal() {
        if (caller == null) {
            callers.explainRefusal(declaration);
        }
    }

    /** This text is stored as a digest, so it must not change. It omits the expression, whose names may change. */
    private String keyScope() {
        if (caller == null) {
            return "the principal";
        }
        return caller.getAST() instanceof Literal ? "the caller " + caller.getValue() : "a caller expression";
    }

    private Call callWithKey(@Nullable String text) {
        if (text == null) {
            throw UnusableKeyException.missing(declaration + " was not run: its key " + key.getExpressionString()
                    + ", or a part of it, is null or blank");
        }
        try {
            return Call.of(text);
        } catch (IllegalArgumentException e) {
            throw UnusableKeyException.invalid(declaration + " was not run. " + e.getMessage());
        }
    }

    private String callerOf(SpelExpression expression, EvaluationContext context) {
        String name = KeyExpression.evaluate(expression, context);
        if (name == null) {
            throw new IllegalArgumentException(declaration + " was not run: its caller "
                    + expression.getExpressionString() + ", or a part of it, is null or blank");
        }
        return name;
    }
}
