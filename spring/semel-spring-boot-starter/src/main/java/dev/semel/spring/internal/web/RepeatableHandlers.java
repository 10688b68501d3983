package dev.semel.spring.internal.web;

import dev.semel.spring.Idempotent;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ConcurrentReferenceHashMap;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.method.HandlerMethod;

/**
 * Tells whether a handler's only effect is durable work, whose own record makes it safe to run that handler again. The
 * handler is a durable method, or its bytecode calls one and otherwise only reads and builds values. Any other code, and
 * code that cannot be read, may have an effect.
 */
final class RepeatableHandlers {
    private static final int MAX_METHODS = 100;

    /** The library methods that are known to have no effect, as a class's internal name, a dot and a method's name. */
    private static final Pattern HARMLESS = Pattern.compile(String.join(
            "|",
            "java/lang/(Object|Record|RuntimeException|IllegalArgumentException)\\.<init>",
            "java/lang/(String|StringBuilder|Boolean|Integer|Long|Double|Enum)\\..*",
            "java/(math/BigDecimal|net/URI|security/Principal|util/Objects|util/UUID)\\..*",
            "java/util/(List|Map|Optional|Set)\\.(of|copyOf|get|orElse|orElseThrow|isEmpty|isPresent|size)",
            "kotlin/jvm/internal/Intrinsics\\..*",
            "org/slf4j/Logger\\..*",
            "org/springframework/http/ResponseEntity(\\$\\w+)?\\..*",
            "org/springframework/security/core/Authentication\\.getName"));

    private static final Map<Method, Boolean> KNOWN = new ConcurrentReferenceHashMap<>();

    private final Set<Executable> seen = new HashSet<>();
    private boolean callsDurableMethod;
    private boolean mayHaveEffect;

    private RepeatableHandlers() {}

    static boolean includes(@Nullable Object handler) {
        return handler instanceof HandlerMethod method
                && KNOWN.computeIfAbsent(method.getMethod(), RepeatableHandlers::isRepeatable);
    }

    private static boolean isRepeatable(Method handler) {
        if (isDurable(handler)) {
            return true;
        }
        RepeatableHandlers code = new RepeatableHandlers();
        code.read(BridgeMethodResolver.findBridgedMethod(handler));
        return code.callsDurableMethod && !code.mayHaveEffect;
    }

    private static boolean isDurable(Executable method) {
        Idempotent annotation = AnnotatedElementUtils.findMergedAnnotation(method, Idempotent.class);
        return annotation != null && annotation.durable();
    }

    private void read(Executable method) {
        if (mayHaveEffect || !seen.add(method)) {
            return;
        }
        Class<?> type = method.getDeclaringClass();
        Instructions instructions = new Instructions(method);
        try (InputStream file = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
            if (file != null && seen.size() <= MAX_METHODS) {
                new ClassReader(file).accept(instructions.finder(), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            }
        } catch (IOException | IllegalArgumentException | LinkageError unreadable) {
            mayHaveEffect = true;
        }
        mayHaveEffect |= !instructions.found;
    }

    private static Optional<Executable> find(String owner, String signature, @Nullable ClassLoader loader) {
        Class<?> type = ClassUtils.resolveClassName(Type.getObjectType(owner).getClassName(), loader);
        return Stream.<Executable>concat(
                        Arrays.stream(type.getDeclaredConstructors()),
                        Arrays.stream(ReflectionUtils.getAllDeclaredMethods(type)))
                .filter(candidate -> signatureOf(candidate).equals(signature))
                .findFirst();
    }

    private static String signatureOf(Executable code) {
        Type[] parameters =
                Arrays.stream(code.getParameterTypes()).map(Type::getType).toArray(Type[]::new);
        return code instanceof Method method
                ? method.getName() + Type.getMethodDescriptor(method)
                : "<init>" + Type.getMethodDescriptor(Type.VOID_TYPE, parameters);
    }

    /** Apart from a getter, a method that can be overridden may run other code than its own, such as a bean's advice. */
    private static boolean runsAsWritten(Executable code) {
        return !(code instanceof Method method)
                || (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) != 0
                || (method.getParameterCount() == 0 && method.getReturnType() != void.class);
    }

    /** Examines one method, and those that it calls. */
    private final class Instructions extends MethodVisitor {
        private final Executable method;
        private boolean found;

        Instructions(Executable method) {
            super(SpringAsmInfo.ASM_VERSION);
            this.method = method;
        }

        ClassVisitor finder() {
            return new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
                @Override
                public @Nullable MethodVisitor visitMethod(
                        int access, String name, String descriptor, String generics, String[] exceptions) {
                    return signatureOf(method).equals(name + descriptor) ? Instructions.this : null;
                }
            };
        }

        @Override
        public void visitCode() {
            found = true;
        }

        @Override
        public void visitInsn(int opcode) {
            // Arrays of objects are filled for every call with variable arguments.
            mayHaveEffect |= opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE && opcode != Opcodes.AASTORE;
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            mayHaveEffect |= opcode == Opcodes.PUTSTATIC || (opcode == Opcodes.PUTFIELD && method instanceof Method);
        }

        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            mayHaveEffect |= !bootstrap.getOwner().equals("java/lang/invoke/StringConcatFactory");
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            if (HARMLESS.matcher(owner + "." + name).matches()) {
                return;
            }
            Executable called = find(
                            owner, name + descriptor, method.getDeclaringClass().getClassLoader())
                    .orElse(null);
            if (called != null && isDurable(called)) {
                callsDurableMethod = true;
            } else if (called != null && runsAsWritten(called)) {
                read(called);
            } else {
                mayHaveEffect = true;
            }
        }
    }
}
