package main

import (
	"math"
	"slices"
)

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func percentile(values []float64, percent int) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[(len(sorted)*percent+99)/100-1]
}

// estimate is a median with its 95% confidence interval.
type estimate struct{ low, median, high float64 }

// pairedRatio divides round by round, which cancels the machine's drift. The
// interval comes from ranks alone, so it assumes nothing of the noise's shape.
// Fewer than 6 rounds give their whole range.
func pairedRatio(numerators, denominators []float64) estimate {
	ratios := make([]float64, len(numerators))
	for i := range ratios {
		ratios[i] = numerators[i] / denominators[i]
	}
	slices.Sort(ratios)
	n := float64(len(ratios))
	outside := max(0, int((n-1.96*math.Sqrt(n)-1)/2))
	return estimate{ratios[outside], median(ratios), ratios[len(ratios)-1-outside]}
}
