import inercia as ia

from . import adapter, cloud


@adapter("ca")
def ca(data, supplementary_rows=None, supplementary_columns=None):
    model = ia.CA(5, supplementary_rows, supplementary_columns).fit(data)
    return {
        "eigenvalues": model.eigenvalues_,
        "total_inertia": model.total_inertia_,
        **cloud("row", model.rows_),
        **cloud("column", model.columns_),
        **cloud("supplementary_row", model.supplementary_rows_),
        **cloud("supplementary_column", model.supplementary_columns_),
    }


@adapter("independence_tests")
def independence_tests(data, fisher_exact=False):
    pearson, g = ia.independence_test(data, "pearson"), ia.independence_test(data, "g")
    return {
        "chi_square": pearson.statistic,
        "df": pearson.df,
        "chi_square_p_value": pearson.pvalue,
        "g_statistic": g.statistic,
        "g_p_value": g.pvalue,
        "cramers_v": pearson.cramers_v,
        "expected_counts": pearson.expected,
        "pearson_residuals": pearson.residuals,
        "adjusted_residuals": pearson.adjusted_residuals,
        **({"fisher_p_value": ia.independence_test(data, "exact").pvalue} if fisher_exact else {}),
    }
