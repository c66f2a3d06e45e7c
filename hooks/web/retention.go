package web

import (
	"context"
	"errors"

	"onceover/views"
)

func (s *Site) keeping(ctx context.Context) (k views.Keeping, err error) {
	if s.Retention != nil {
		k.Days, k.Overdue = s.Retention.Days, s.Retention.Overdue()
	}
	var conversionErr, purgeErr error
	k.Conversion, conversionErr = s.Store.Conversion(ctx)
	k.Purging, purgeErr = s.Store.PurgeOwed(ctx)
	size, sizeErr := s.Store.Size(ctx)
	k.Used = size.Used
	return k, errors.Join(conversionErr, purgeErr, sizeErr)
}
