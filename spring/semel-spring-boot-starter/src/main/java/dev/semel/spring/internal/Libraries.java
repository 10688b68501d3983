package dev.semel.spring.internal;

import org.springframework.util.ClassUtils;

/** Says which optional libraries the application has. Code must ask here before it uses one of their classes. */
public final class Libraries {
    public static final boolean SPRING_TX = has("org.springframework.transaction.interceptor.TransactionInterceptor");
    public static final boolean SPRING_JDBC = has("org.springframework.jdbc.core.JdbcTemplate");
    public static final boolean SPRING_WEB = has("org.springframework.web.bind.annotation.RequestMapping");
    public static final boolean SPRING_SECURITY = has("org.springframework.security.core.Authentication");
    public static final boolean SERVLETS = SPRING_WEB && has("jakarta.servlet.http.HttpServletRequest");
    public static final boolean JPA =
            has("jakarta.persistence.EntityManager") && has("org.springframework.orm.jpa.JpaTransactionManager");
    public static final boolean HIBERNATE = has("org.hibernate.Session");
    public static final boolean MYBATIS = has("org.mybatis.spring.SqlSessionHolder");
    public static final boolean JACKSON_3 = has("tools.jackson.databind.json.JsonMapper");
    public static final boolean FULL_PROTOBUF = has("com.google.protobuf.Message");

    private Libraries() {}

    private static boolean has(String className) {
        return ClassUtils.isPresent(className, Libraries.class.getClassLoader());
    }
}
