package web

func (s *Site) destinationRoutes() []route {
	return []route{
		{get, "/destinations", admin, s.destinationList},
		{get, "/destinations/new", admin, s.newDestination},
		{post, "/destinations", admin, s.createDestination},
		{post, "/destinations/preview", admin, s.previewDestination},
		{get, "/destinations/{id}", admin, s.destination},
		{get, "/destinations/{id}/edit", admin, s.editDestination},
		{post, "/destinations/{id}", admin, s.updateDestination},
		{post, "/destinations/{id}/test", admin, s.testDestination},
		{post, "/destinations/{id}/retry", admin, s.retryDestination},
		{post, "/destinations/{id}/pause", admin, s.pauseDestination},
		{post, "/destinations/{id}/resume", admin, s.resumeDestination},
		{get, "/destinations/{id}/delete", admin, s.confirmDeleteDestination},
		{post, "/destinations/{id}/delete", admin, s.deleteDestination},

		{get, "/destinations/{id}/forwards", admin, s.forwardList},
		{get, "/destinations/{id}/forwards/{key}", admin, s.forwardPage},
		{post, "/destinations/{id}/forwards/{key}/skip", admin, s.skipForward},

		{get, "/backfill", admin, s.confirmBackfill},
		{post, "/backfill", admin, s.startBackfill},
		{post, "/destinations/{id}/backfills/{again}/cancel", admin, s.cancelBackfill},
	}
}
