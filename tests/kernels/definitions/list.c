#include "kernels/definitions/definitions.h"

#include <string.h>

extern const definition bilateral_definition, box_definition, clahe_definition, color_definition,
    crop_definition, deinterlace_definition, denoise_definition, dewarp_definition, edges_definition,
    gaussian_definition, gray_definition, health_definition, lut3d_definition, mask_definition,
    median_definition, motion_definition, overlay_definition, pad_definition, rotate_definition,
    scale_definition, sharpen_definition, skin_definition, text_definition, tonemap_definition, tv_definition,
    wave_definition;

static const definition *const definitions[] = {
    &bilateral_definition, &box_definition,         &clahe_definition,   &color_definition,
    &crop_definition,      &deinterlace_definition, &denoise_definition, &dewarp_definition,
    &edges_definition,     &gaussian_definition,    &gray_definition,    &health_definition,
    &lut3d_definition,     &mask_definition,        &median_definition,  &motion_definition,
    &overlay_definition,   &pad_definition,         &rotate_definition,  &scale_definition,
    &sharpen_definition,   &skin_definition,        &text_definition,    &tonemap_definition,
    &tv_definition,        &wave_definition,
};

const definition *definition_of(const fl_filter *filter)
{
    for (int i = 0; i < FL_COUNT(definitions); i++)
        if (strcmp(definitions[i]->filter, filter->name) == 0)
            return definitions[i];
    fail_with("%s has no definition in tests/kernels/definitions", filter->name);
}
