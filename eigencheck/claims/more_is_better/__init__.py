"""The paper's statements as printed, one file for each section."""

from . import (
    appendices_a_to_d,
    appendix_e,
    appendix_e_bias,
    appendix_f,
    appendix_f_spheres,
    appendix_g,
    appendix_h,
    appendix_i,
    appendix_i_optimum,
    appendix_i_sums,
    experiments,
    section_5,
    sections_1_to_4,
)

CLAIMS = (
    *sections_1_to_4.CLAIMS,
    *section_5.CLAIMS,
    *experiments.CLAIMS,
    *appendices_a_to_d.CLAIMS,
    *appendix_e.CLAIMS,
    *appendix_e_bias.CLAIMS,
    *appendix_f.CLAIMS,
    *appendix_f_spheres.CLAIMS,
    *appendix_g.CLAIMS,
    *appendix_h.CLAIMS,
    *appendix_i_sums.CLAIMS,
    *appendix_i.CLAIMS,
    *appendix_i_optimum.CLAIMS,
)
